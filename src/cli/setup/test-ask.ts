import { setTimeout as sleep } from "node:timers/promises";
import { Api, freshKey } from "../../client/api.ts";
import { httpTransport } from "../../client/transport.ts";
import type { AgentSecrets } from "../../wire/agent.ts";
import { DEFAULT_INBOX } from "../../wire/bounds.ts";
import type { Item } from "../../wire/item.ts";
import type { CallAdmin } from "../admin-api.ts";
import { oneLine, print } from "../terminal.ts";
import type { Dialogue } from "./dialogue.ts";

const CARD_MS = 30_000;
const LOOK_MS = 100;

interface Place {
  url: string;
  admin: CallAdmin;
  /** The conversation's name. */
  where: string;
}

/** Asks as the agent. Without its token, asks as one that is made for the purpose and removed again. */
export async function testAsk(dialogue: Dialogue, place: Place, token?: string) {
  print("\n4. A test");
  if (token) return askAndWatch(dialogue, place, token);
  const tester = await place.admin<AgentSecrets>("POST", "agents", { name: freshKey("setup") });
  try {
    await askAndWatch(dialogue, place, tester.token);
  } finally {
    await place.admin("DELETE", `agents/${tester.name}`);
  }
}

async function askAndWatch(dialogue: Dialogue, { url, where }: Place, token: string) {
  const api = new Api(httpTransport({ url, token }));
  const item = await api.post({
    key: freshKey("setup"),
    session: "setup",
    inbox: DEFAULT_INBOX,
    title: "Does Askwire work here?",
    blocks: [{ type: "markdown", text: "A test from `askwire setup`. Nothing hangs on your answer." }],
    response: { type: "approval" },
    // So that the agent does not find this answer in its mailbox.
    needsReply: false,
    expiresInSeconds: 86_400,
  });
  const { state, error } = await cardOf(api, item);
  if (state !== "posted")
    throw new Error(`The test card did not appear (${error ?? "Slack is silent"}). Run: askwire doctor`);
  print(`   ✓ A card is in ${oneLine(where)}`);

  print("   Press Approve on it, then Send now. Or press Enter here to go on without.");
  const over = new AbortController();
  const standing = await Promise.race([
    api.waitForOutcome(item.id, item.revision, { signal: over.signal }),
    dialogue.pause(),
  ]).finally(() => over.abort());
  const [person] = standing?.answer?.by ?? [];
  if (person)
    print(
      `   ✓ ${oneLine(person.name ?? person.id)} ${standing?.answer?.reply} it, so answers get back to the agent`,
    );
}

/** A wait on an item does not end when its card appears, so this looks again and again. */
async function cardOf(api: Api, { id }: Item) {
  for (const deadline = performance.now() + CARD_MS; ; await sleep(LOOK_MS)) {
    const { card } = await api.item(id);
    if (card.state !== "pending" || performance.now() > deadline) return card;
  }
}
