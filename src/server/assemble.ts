import type { Logger } from "pino";
import { Authenticator } from "../api/auth.ts";
import { Allowances } from "../inbox/allowances.ts";
import { AdminService } from "../inbox/for-admins.ts";
import { AgentService } from "../inbox/for-agents.ts";
import { PeopleService } from "../inbox/for-people.ts";
import { StartService } from "../inbox/for-starters.ts";
import { type Crew, Ledger } from "../inbox/ledger.ts";
import { PostService } from "../inbox/posting.ts";
import { AddressGuard } from "../relay/address-guard.ts";
import { Courier } from "../relay/courier.ts";
import { Reads } from "../relay/reads.ts";
import { Waits } from "../relay/waits.ts";
import { Alarms } from "../schedule/alarms.ts";
import { Housekeeping } from "../schedule/housekeeping.ts";
import { Budget } from "../slack/budget.ts";
import { BulkAnswers } from "../slack/bulk.ts";
import { createSlackClient } from "../slack/client.ts";
import { SlackConnection } from "../slack/connection.ts";
import { SlackDirectory } from "../slack/directory.ts";
import { CardDrawer } from "../slack/draw.ts";
import { Home } from "../slack/home.ts";
import { installationOf } from "../slack/installation.ts";
import { Messages } from "../slack/messages.ts";
import { NoteSender } from "../slack/notes.ts";
import { Pacer } from "../slack/pacer.ts";
import { type Hands, Painter } from "../slack/painter.ts";
import { ShiftingLists } from "../slack/shifting.ts";
import { Uploads } from "../slack/uploads.ts";
import type { Database } from "../store/database.ts";
import { PRIORITY, type Priority } from "../store/records.ts";
import { createStore } from "../store/store.ts";
import { createMetrics } from "./metrics.ts";
import type { Settings } from "./settings.ts";

/** Builds every part and hands each what it needs. Nothing runs yet. */
export function assemble(settings: Settings, database: Database, log: Logger) {
  const store = createStore(database, log);
  // The ledger starts the workers' jobs, and the workers commit through the ledger.
  const crew = (): Crew => ({ painter, courier, alarms, metrics });
  const ledger = new Ledger(store, crew);
  const metrics = createMetrics(store.backlog, () => waits.count);

  const budget = settings.slack.pace ? new Budget(store.budget) : undefined;
  const client = createSlackClient(settings.slack, log, { budget, onRateLimited: metrics.rateLimited });
  const web = client.webAt(PRIORITY.click);
  const installation = installationOf(web);
  const directory = new SlackDirectory(web, installation);
  const messages = new Messages(web, installation);
  const uploads = new Uploads(web, store.files);

  const guard = new AddressGuard(settings.webhookAllow);
  const handsAt = (priority: Priority): Hands => {
    const itsWeb = client.webAt(priority);
    const itsMessages = new Messages(itsWeb, installation);
    return {
      drawer: new CardDrawer(itsMessages, uploads),
      notes: new NoteSender(itsWeb, itsMessages, store.inboxes),
    };
  };
  const hands = { 0: handsAt(0), 1: handsAt(1), 2: handsAt(2), 3: handsAt(3) };
  const painter = new Painter(store, ledger, hands, log, budget && new Pacer(store, budget));
  const courier = new Courier(store, ledger, guard, log, settings.webhookTimeoutMs);
  const alarms = new Alarms(store, ledger, log);

  // An agent chooses whom its posts name, and must not use up the look-ups that people's clicks need.
  const agentsDirectory = new SlackDirectory(client.webAt(PRIORITY.normal), installation);
  const allowances = new Allowances(store.sessions);
  const posts = new PostService(store, ledger, agentsDirectory, allowances);
  const agents = new AgentService(store, ledger, allowances);
  const people = new PeopleService(store, ledger, directory, log);
  const starts = new StartService(store, ledger, directory);
  const admin = new AdminService(store, crew);
  const auth = new Authenticator(store, settings.adminToken);
  const waits = new Waits(store.signals);
  const reads = new Reads(store, waits, agents, people);

  const home = new Home(web, people, installation);
  const bulk = new BulkAnswers(store, people, messages, log);
  const { fetch } = client.options;
  const bot = {
    web,
    fetch,
    messages,
    uploads,
    directory,
    installation,
    home,
    bulk,
    store,
    ledger,
    people,
    starts,
    log,
  };
  const slack = new SlackConnection(settings.slack, client, {
    ...bot,
    lists: new ShiftingLists(),
    wakePainter: () => painter.notice(),
  });

  const housekeeping = new Housekeeping(store, allowances, log);

  const services = {
    auth,
    store,
    posts,
    agents,
    people,
    starts,
    admin,
    reads,
    guard,
    metrics,
    countSockets: () => slack.countSockets(),
  };
  return { services, client, slack, painter, courier, alarms, bulk, waits, housekeeping };
}
