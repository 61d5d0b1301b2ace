import type { Logger } from "pino";
import { agentStore } from "./agents.ts";
import { auditStore } from "./audit.ts";
import { readBacklog } from "./backlog.ts";
import { batched } from "./batch.ts";
import { budgetStore } from "./budget.ts";
import { bulkAnswerStore } from "./bulk-answers.ts";
import { cardStore } from "./cards.ts";
import { committer } from "./commit.ts";
import type { Database } from "./database.ts";
import { deliveryStore } from "./deliveries.ts";
import { digestStore } from "./digests.ts";
import { fileStore } from "./files.ts";
import { inboxStore } from "./inboxes.ts";
import { listingStore } from "./listings.ts";
import { overviewStore } from "./overview.ts";
import { peopleStore } from "./people.ts";
import { retentionStore } from "./retention.ts";
import { sessionStore } from "./sessions.ts";
import { Signals } from "./signals.ts";
import { situationReader } from "./situations.ts";
import { startStore } from "./starts.ts";

export function createStore(database: Database, log: Logger) {
  const { sql, byKeys } = database;
  return {
    signals: new Signals(database, log),
    situations: situationReader(byKeys),
    commit: committer(sql),
    agents: agentStore(sql),
    audit: auditStore(sql),
    budget: budgetStore(sql),
    bulkAnswers: bulkAnswerStore(sql),
    cards: cardStore(sql, byKeys),
    deliveries: deliveryStore(sql),
    digests: digestStore(sql),
    files: fileStore(sql),
    inboxes: inboxStore(sql),
    listings: listingStore(sql),
    overview: overviewStore(sql),
    people: peopleStore(sql),
    retention: retentionStore(sql),
    sessions: sessionStore(sql),
    starts: startStore(sql),

    backlog: () => readBacklog(sql),

    /** Anyone may ask whether we are ready, so those who ask together share one query. */
    ping: batched<void, void>(() => sql`select`.then(() => []), Infinity),

    /** The embedded database has neither autovacuum nor a checkpointer. */
    async tidy() {
      if (database.embedded) for (const chore of ["vacuum analyze", "checkpoint"]) await sql.unsafe(chore);
    },
  };
}

export type Store = ReturnType<typeof createStore>;
