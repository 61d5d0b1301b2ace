import type { FetchFunction, WebClient } from "@slack/web-api";
import type { Logger } from "pino";
import type { PeopleService } from "../inbox/for-people.ts";
import type { StartService } from "../inbox/for-starters.ts";
import type { Ledger } from "../inbox/ledger.ts";
import type { Store } from "../store/store.ts";
import type { BulkAnswers } from "./bulk.ts";
import type { SlackDirectory } from "./directory.ts";
import type { Home } from "./home.ts";
import type { Installation } from "./installation.ts";
import type { Messages } from "./messages.ts";
import type { ShiftingLists } from "./shifting.ts";
import type { Uploads } from "./uploads.ts";

/** What the listeners work with. */
export interface Bot {
  web: WebClient;
  /** For a payload's response_url. */
  fetch: FetchFunction;
  messages: Messages;
  uploads: Uploads;
  directory: SlackDirectory;
  installation: () => Promise<Installation>;
  home: Home;
  bulk: BulkAnswers;
  lists: ShiftingLists;
  store: Store;
  ledger: Ledger;
  people: PeopleService;
  starts: StartService;
  log: Logger;
  wakePainter(): void;
  /** For a courtesy that must not hold up an acknowledgement, and that nothing depends on. */
  inBackground(work: Promise<unknown>): void;
}
