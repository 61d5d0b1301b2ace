import { clientOf } from "../support/askwire.js";
import { inLanes, until } from "../support/pacing.js";
import { startOnStandIn, textOf } from "../support/stand-in.js";
import { fresh, inputsOf } from "./inputs.js";

const PER_SESSION = 10;

/** A server with what operations need around it. `open` asks stand waiting, in sessions of their own. */
export async function startWorld(options, name, { largest = false, open = 0, ...settings } = {}) {
  const inputs = inputsOf(largest);
  const rules = { starters: ["U1"], plan: inputs.markdown("plan") };
  const { slack, database, server } = await startOnStandIn(options, { rules, ...settings });
  const { admin, agent } = server;

  async function tokenOf(userId) {
    return /awp_[\w-]+/.exec(textOf((await slack.as(userId).command("/askwire token")).body))[0];
  }
  const personToken = await tokenOf("U1");
  const person = clientOf(server.url, personToken);

  const world = {
    ...inputs,
    name,
    options,
    slack,
    database,
    server,
    admin,
    agent,
    person,
    personToken,
    tokenOf,

    /** An open item whose card has been posted. */
    async posted(fields) {
      const item = await agent("POST /v1/items", inputs.ask(fields));
      const isShown = async () => (await agent(`GET /v1/items/${item.id}`)).card.state === "posted";
      await until("a card", isShown, { everyMs: 2 });
      return item;
    },

    answer: ({ id }, note) =>
      person(`POST /v1/items/${id}/answer`, {
        revision: 1,
        clientKey: fresh("answer"),
        reply: "approved",
        note,
      }),

    async answered(fields) {
      return (await world.answer(await world.posted(fields), inputs.prose("note"))).item;
    },

    /** The name of a session that a person has started: on the task, or else on the plan. */
    async started(task) {
      const start = { agent: "bench", clientKey: fresh("start"), task };
      return (await person("POST /v1/inboxes/default/starts", start)).session.name;
    },

    async addInbox(more) {
      const inbox = fresh("inbox");
      await admin(`PUT /v1/admin/inboxes/${inbox}`, { channel: "C1", ...more });
      return inbox;
    },

    addAgent: async () => (await admin("POST /v1/admin/agents", { name: fresh("agent") })).name,

    /** Settles whatever an operation left open or unread, so that the next finds the same world. */
    async tidy() {
      for (const { id, status } of (await agent("GET /v1/items")).items)
        if (status === "open") await agent(`POST /v1/items/${id}/close`, { reason: "Timed." });
      for (let left; (left = (await agent("GET /v1/deliveries?session=*")).deliveries).length > 0;)
        await inLanes(left.length, 8, (index) => agent(`POST /v1/deliveries/${left[index].id}/ack`));
    },
  };

  await admin("PATCH /v1/admin/inboxes/default", { maxOpen: 100 });
  await inLanes(open, 8, (index) => world.posted({ session: `busy-${Math.floor(index / PER_SESSION)}` }));
  return world;
}
