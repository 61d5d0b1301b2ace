import assert from "node:assert/strict";
import { clientOf } from "../support/askwire.js";
import { inLanes, until } from "../support/pacing.js";
import { figure, printGoals, printTable } from "../support/report.js";
import { startOnStandIn, textOf } from "../support/stand-in.js";

const AGENTS = 10;
const PER_SESSION = 10;
const URGENT = "Roll back production?";
const PATIENCE = { seconds: 120, everyMs: 50 };

async function openItemsOf(agent) {
  const items = [];
  let page;
  do {
    const listed = await agent(`GET /v1/items?session=*${page ? `&page=${page}` : ""}`);
    items.push(...listed.items);
    page = listed.nextPage;
  } while (page);
  return items.filter(({ status }) => status === "open");
}

/** How many asks a message stands for: a digest says so, and any other card is one. */
const asksOn = (message) =>
  Number(/([\d,]+) asks? (is|are) waiting/.exec(textOf(message))?.[1].replaceAll(",", "") ?? 1);

export async function run(options) {
  const count = options.quick ? 400 : 2000;
  const { slack, database, server } = await startOnStandIn(options, {
    rateLimits: true,
    pace: true,
    socket: true,
  });
  const agents = await inLanes(AGENTS, 1, async (index) =>
    clientOf(server.url, (await server.admin("POST /v1/admin/agents", { name: `agent-${index}` })).token),
  );
  const response = { type: "approval" };

  async function timeUrgent() {
    const askedAt = performance.now();
    await server.agent("POST /v1/items", { key: "urgent", title: URGENT, priority: "urgent", response });
    const isItsOwn = (message) => textOf(message).split("\n").includes(URGENT);
    await slack.until(() => slack.messages().some(isItsOwn), PATIENCE.seconds * 1000);
    return (performance.now() - askedAt) / 1000;
  }

  let urgent;
  const startedAt = performance.now();
  const posted = await inLanes(count, 32, (index) => {
    if (index === count / 2) (urgent = timeUrgent()).catch(() => {});
    return agents[index % AGENTS]("POST /v1/items", {
      key: `restart-${index}`,
      session: `session-${Math.floor(index / AGENTS / PER_SESSION)}`,
      title: `Restart worker ${index}?`,
      response,
    });
  });
  const lastPostAt = performance.now();
  const secondsUntil = (sought, look) =>
    until(sought, look, PATIENCE).then(() => (performance.now() - lastPostAt) / 1000);

  const [answerable, counted] = await Promise.all([
    secondsUntil("every ask to be on a message", async () => {
      const [{ shown }] = await database.sql`
        select count(*)::integer as shown from items i join cards c on c.id = i.card_id where c.state = 'posted'`;
      return shown === count + 1;
    }),
    secondsUntil(
      "the channel to count every ask",
      () => slack.messages().reduce((sum, message) => sum + asksOn(message), 0) === count + 1,
    ),
  ]);
  const toUrgent = await Promise.resolve(urgent);

  const read = (await Promise.all(agents.map(openItemsOf))).flat();
  const shown = new Set(read.filter(({ card }) => card.state === "posted").map(({ id }) => id));
  const lost = posted.filter(({ id }) => !shown.has(id)).length;
  const calls = slack.calls();

  const person = slack.as("U1");
  const reviewedAt = performance.now();
  const review = await person.open(await slack.messageWith("asks are waiting"), "Review");
  const reviewMs = performance.now() - reviewedAt;
  const [title, index] = /Restart worker (\d+)\?/.exec(textOf(review));
  await person.click(review, { label: "Approve", after: title });
  const answered = await agents[index % AGENTS](`GET /v1/items/${posted[index].id}?wait=10`);
  assert(answered.answer?.reply === "approved", "An answer given in Review did not reach its agent.");

  printTable(`${figure(count)} asks to one channel, under Slack's documented limits`, [
    {
      "Posting s": figure((lastPostAt - startedAt) / 1000, 1),
      "Counts right after s": figure(counted, 1),
      "Review opens ms": figure(reviewMs),
      Messages: slack.messages().length,
      "Slack calls": calls.length,
      "429s": calls.filter(({ outcome }) => outcome === "ratelimited").length,
    },
  ]);
  printGoals([
    ["All answerable, after the last post", "≤ 10 s", `${figure(answerable, 1)} s`, answerable <= 10],
    ["An urgent ask's own card, in mid-flood", "≤ 2 s", `${figure(toUrgent, 1)} s`, toUrgent <= 2],
    ["Lost", "0", lost, lost === 0],
  ]);
}
