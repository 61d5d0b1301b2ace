import type { Delivery } from "../wire/delivery.ts";
import type { InboxRules } from "../wire/inbox.ts";
import type { Comment, Content, Person, Via } from "../wire/item.ts";
import type { Reply } from "../wire/reply.ts";
import type { Brief, CutOff, SessionState } from "../wire/session.ts";

// The stored format. A change to these shapes needs a migration. Times are epoch milliseconds.

export interface InboxRecord {
  id: number;
  name: string;
  rules: InboxRules;
  hasPlan: boolean;
}

export interface AgentRecord {
  id: number;
  name: string;
  owner: string | null;
  inboxes: string[];
  webhookUrl: string | null;
  /** The current secret, then the one before it while a rotation overlaps. */
  webhookSecrets: string[];
  deleted: boolean;
}

export interface SessionSettings {
  state: SessionState;
  label?: string;
  error?: string;
  webhookUrl?: string;
  /** If a person started it. */
  start?: { id: string; by: Person; brief: Brief; inbox: string };
  runner?: string;
  stoppedBy?: Person;
  /** When it came back from a backup. What people did between the two is not known. */
  restoredAt?: number;
  cutOff?: CutOff;
}

export interface SessionRecord {
  name: string;
  /** 0 until its settings first change. */
  version: number;
  /** Null if the session does not exist yet. */
  settings: SessionSettings | null;
  blockingItems: number;
}

export interface Vote {
  by: Person;
  via: Via;
  reply: Reply;
  /** False for a watcher of a notice that names other responders. */
  counts: boolean;
  /** The one that it was cast in, which its Undo names. */
  round: string;
}

export type Outcome =
  | {
      status: "answered";
      reply: Reply;
      by: Person[];
      via: Via;
      at: number;
      heldUntil: number;
      /** Unset while the answer is held. */
      releasedAt?: number;
    }
  | { status: "closed"; reason: string }
  | { status: "expired"; default?: Reply };

export interface ItemState {
  revision: number;
  wireVersion: number;
  /** Of the content before masking. */
  contentHash: string;
  masked: number;
  postedAt: number;
  /** The last change that the agent may see, leaving aside the release of an answer that can yet be undone. */
  updatedAt: number;
  round: string;
  roundOpenedAt: number;
  reopened?: { cause: "undone"; by: Person } | { cause: "undeliverable"; error: string };
  expiresAt?: number;
  remindAt?: number;
  escalateAt?: number;
  responders?: string[];
  /** For `quorum: "all"`: the responders, with groups spelt out as they were at the post. */
  everyone?: string[];
  quorum: number;
  mentions: string[];
  votes: Vote[];
  outcome?: Outcome;
  /** The agent has been shown the outcome by a read. */
  read?: boolean;
  /** The delivery of the outcome. */
  deliveryId?: string;
  cardFailureReported?: boolean;
  comments: Comment[];
  /** How many the agent has made on this revision. */
  agentComments?: number;
}

export interface ItemRecord {
  id: string;
  key: string;
  version: number;
  cardId: string;
  content: Content;
  state: ItemState;
}

export interface DeliveryState {
  body: Delivery;
  inMailbox: boolean;
  acknowledged?: boolean;
  /** The agent may have seen it. Never taken back. */
  exposed?: boolean;
  /** The lease of a webhook attempt with no known end. It counts as exposure for as long as it stands. */
  attempt?: string;
  failures: number;
  retryUntil?: number;
  error?: string;
  gaveUp?: boolean;
}

export interface DeliveryRecord {
  id: string;
  version: number;
  dueAt: number | null;
  state: DeliveryState;
}

/** What a card's message showed when it was last drawn. */
export interface Shown {
  /** The inbox's `channel` when the message was posted. */
  target: string;
  revision: number;
  /** When a changed question replaced an earlier one. Unset on a first drawing. */
  revisedAt?: number;
  /** After a restore, the message may show a later question than this says. */
  isDoubtful?: boolean;
  abridged: boolean;
  /** How many steps simpler than in full Slack made us draw this revision. */
  simplified: number;
  /** When pacing, how long it is left alone after that drawing. */
  rest?: { until: number; ms: number };
}

/** Who gets Slack's calls first. */
export const PRIORITY = { click: 0, urgent: 1, normal: 2, status: 3 } as const;
export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

export interface CardRecord {
  id: string;
  inboxId: number;
  kind: "item" | "digest" | "session" | "announcement";
  state: "pending" | "posted" | "failed";
  error: string | null;
  channel: string | null;
  ts: string | null;
  shown: Shown | null;
  priority: Priority;
  wanted: number;
  drawn: number;
  lease: string | null;
  failures: number;
  inDoubt: boolean;
  triedAt: number | null;
}

/** `people` are the Slack ids in `text` to mention. */
export type Note =
  | { kind: "line"; text: string; people?: string[]; broadcast?: boolean }
  | { kind: "direct"; to: string; text: string }
  | { kind: "comment"; agent: string; text: string }
  | { kind: "reaction"; ts: string; name: string };

/** Everything that a transition may look at, read in one statement. */
export interface Situation {
  /** The database's clock at the read, and this process's `performance.now()` at the same moment. */
  now: number;
  readAt: number;
  /** Differs after any change to the agent or the inbox. */
  stamp: string;
  /** Not read but remembered. Its commit also checks the stamp and the clock. */
  isGuess?: boolean;
  agent: AgentRecord;
  session: SessionRecord;
  /** The inbox and the card are the item's. With no item, they are those of a started session. */
  inbox: InboxRecord | null;
  item: ItemRecord | null;
  card: CardRecord | null;
  /** That of the item's outcome, and the one asked for. */
  deliveries: DeliveryRecord[];
  /** Those that exist, of the receipts asked for. */
  receipts: Record<string, unknown>;
}

export interface ItemSituation extends Situation {
  inbox: InboxRecord;
  item: ItemRecord;
  card: CardRecord;
}

/** The database's time, carried forward from a read. */
export const clockOf = ({ now, readAt }: Situation) => now + Math.floor(performance.now() - readAt);
