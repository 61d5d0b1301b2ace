import assert from "node:assert/strict";
import { labelsOf, textOf } from "../support/stand-in.js";

/** Slack's own limit on what is typed in a modal. */
const TYPED = 3000;

async function cardFor(world, fields) {
  const item = await world.posted(fields);
  return { item, card: world.slack.messages().at(-1), person: world.slack.as("U1") };
}

/** Times an act until the agent's wait has heard of it. */
const untilHeard = (world, item, act) => async () => {
  const [{ status }] = await Promise.all([world.agent(`GET /v1/items/${item.id}?wait=10`), act()]);
  assert(status === "answered", "The agent heard no answer.");
};

export const HOME = {
  "Slack: Home": (world) => () => world.slack.as("U2").openHome(),
  "Slack: /askwire"({ slack }) {
    const person = slack.as("U2");
    const before = person.notices().length;
    return () =>
      Promise.all([person.command("/askwire"), slack.until(() => person.notices().length > before)]);
  },
};

/** These times include the strict stand-in's own checks of what it is sent. */
export const SLACK = {
  ...HOME,
  "Slack: post to card"({ slack, agent, ask }) {
    const [body, before] = [ask(), slack.messages().length];
    return () =>
      Promise.all([agent("POST /v1/items", body), slack.until(() => slack.messages().length > before)]);
  },
  async "Slack: click to agent"(world) {
    const { item, card, person } = await cardFor(world);
    return untilHeard(world, item, () => person.click(card, "Decline"));
  },
  async "Slack: click to update"(world) {
    const { card, person } = await cardFor(world);
    const isUpdated = () => textOf(world.slack.current(card)).includes("Declined");
    return () => Promise.all([person.click(card, "Decline"), world.slack.until(isUpdated)]);
  },
  async "Slack: open a modal"(world) {
    const { card, person } = await cardFor(world, { response: { type: "text" } });
    if (person.modal()) await person.closeModal({ all: true });
    const label = labelsOf(card).includes("View all") ? "View all" : "Reply";
    return () => person.open(card, label);
  },
  async "Slack: modal to agent"(world) {
    const { item, card, person } = await cardFor(world, { response: { type: "text" }, blocks: [] });
    if (person.modal()) await person.closeModal({ all: true });
    await person.open(card, "Reply");
    const words = world.prose(TYPED);
    return untilHeard(world, item, () => person.submit(words));
  },
  async "Slack: thread reply to agent"(world) {
    const { item, card, person } = await cardFor(world, { response: { type: "text" }, blocks: [] });
    const words = world.prose(TYPED).replace(/[<>&]/g, " ");
    return untilHeard(world, item, () => person.reply(card, words));
  },
};
