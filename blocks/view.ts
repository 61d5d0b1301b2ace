import type { Answer, Content, Person, Via } from "../src/wire/item.ts";
import type { SessionState } from "../src/wire/session.ts";

/** Everything that is drawn of one item. Times are epoch milliseconds. */
export interface ItemView {
  id: string;
  revision: number;
  /** Replaced each time the item opens. Every control and modal carries it. */
  round: string;
  content: Content;
  /** How many credentials were masked in the content. */
  masked: number;
  agent: string;
  session: { name: string; label?: string; state: SessionState };
  postedAt: number;
  expiresAt?: number;
  /** The only users and groups that the card may mention in order to get their attention. */
  mentions: string[];
  /** Users and groups that the item is narrowed to, with `owner` resolved. */
  responders?: string[];
  /** How many approvals or acknowledgements settle it. */
  quorum: number;
  /** Approvals or acknowledgements so far, oldest first. `counts` is false for a mere watcher. */
  votes: (Person & { counts: boolean })[];
  /** For a notice that everyone must acknowledge: who has not yet. */
  awaited: string[];
  standing: Standing;
}

export type Standing =
  | { status: "open"; reopened?: Reopening }
  | { status: "answered"; answer: Answer; via: Via; at: number; handoff: Handoff; canUndo: boolean }
  | { status: "closed"; reason: string }
  /** `answer` is the item's default, which is nobody's answer. */
  | { status: "expired"; answer?: Answer };

export type Reopening =
  | { cause: "undone"; by: Person }
  /** The webhook's retries ran out and nothing was ever sent, so the answer was taken back. */
  | { cause: "undeliverable"; error: string };

/** How far an answer has come on its way to the agent. */
export type Handoff =
  | { state: "held"; until: number }
  /** Released, and there for the agent to read. */
  | { state: "waiting" }
  /** Handed over, and not acknowledged yet. */
  | { state: "sent" }
  | { state: "retrying"; error: string }
  /** The retries ran out, but an attempt may have arrived. */
  | { state: "unconfirmed"; error: string }
  /** Kept until the session revives. */
  | { state: "session-ended" }
  /** Nothing more will be sent, ever. */
  | { state: "abandoned"; cause: "agent-removed" | "session-over"; mayHaveArrived: boolean }
  | { state: "received" };
