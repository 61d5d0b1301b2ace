import type { Farewells } from "../store/cut-off.ts";
import { CUT_OFF_WORDS } from "../wire/session.ts";
import { newId } from "./ids.ts";

const envelope = (now: number) => ({ id: newId("dlv"), timestamp: new Date(now).toISOString() });

/** What an agent is told when an admin takes an inbox away. None of it repeats what was written there. */
export const FAREWELLS: Farewells = {
  stop: ({ agentId, session }, cause, now) => ({
    agentId,
    session,
    body: {
      ...envelope(now),
      type: "session.stop",
      data: { session, text: `This session has been stopped: ${CUT_OFF_WORDS[cause]}.` },
    },
  }),

  lostAsk: ({ agentId, session, id, key, revision }, now) => ({
    agentId,
    session,
    body: {
      ...envelope(now),
      type: "item.failed",
      data: {
        session,
        item: { id, key, revision, title: key },
        error: "inbox_deleted",
        text: `Your ask (key ${key}, revision ${revision}) was deleted with its inbox, and no answer will come.`,
      },
    },
  }),
};
