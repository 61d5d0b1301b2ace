import type { DeliveryRecord, ItemRecord, Note, Priority, SessionRecord, Situation } from "./records.ts";

export type Phase = "open" | "held" | "answered" | "closed" | "expired";

/** What queries need to know of an item without looking inside it. */
export interface ItemIndex {
  phase: Phase;
  blocking: boolean;
  isNotice: boolean;
  urgent: boolean;
  likeness: string;
  /** Lower is more pressing. */
  rank: number;
  notAwaited: string[];
  updatedAt: number;
  dueAt?: number;
}

export interface AuditEvent {
  type: string;
  [detail: string]: unknown;
}

/** The outcome of one transition. It commits whole, and only if `read` still stands. */
export interface Change {
  read: Situation;
  session?: SessionRecord;
  start?: { id: string; repository?: string; task?: string; plan?: string };
  /** `blocking` is what it adds to its session's count of blocking items. */
  item?: { record: ItemRecord; index: ItemIndex; blocking: number };
  deliveries: DeliveryRecord[];
  droppedDeliveries: string[];
  receipts: Record<string, unknown>;
  notes: Note[];
  events: AuditEvent[];
  repaint: boolean;
  priority: Priority;
  /** Takes the card's lease in the same statement, if it is free. */
  lease?: string;
  /** The change loses if the database's clock has reached this. */
  notAfter?: number;
  /** The change loses if the session already has this many blocking items. */
  maxBlocking?: number;
}

export const hasEnded = ({ settings }: SessionRecord) =>
  settings?.state === "ended" || settings?.state === "failed";
