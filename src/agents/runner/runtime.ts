import type { Prompts } from "./prompts.ts";

// All that a runtime's adapter sees of the runner, and all that the runner sees of it.

export interface Message {
  /** The delivery's id. After a crash the latest message comes again, and the model must not see it twice. */
  id: string;
  text: string;
  /** The task or the plan. It creates the conversation. */
  isFirst: boolean;
}

/** The runner's side of one session. */
export interface Host<State> {
  /** Askwire's name for the session. The model's tools must post under it. */
  session: string;
  /** What the model is to be told beside its first message. */
  briefing: string;
  /** The adapter's own notes, as JSON. They last across restarts once saved. */
  state: Partial<State>;
  /** Whether the last conversation was cut off in the middle of a turn. */
  wasWorking: boolean;
  /** Saves `state`. A session that is working keeps its slot, and is opened again after a restart. */
  save: (now: { working: boolean }) => void;
  /** Writes in the session's thread, once for each key. */
  say: (text: string, key: string) => Promise<void>;
  prompts: Prompts;
  /** The conversation broke. As with an error from `deliver`, its class decides what follows. */
  lost: (error: unknown) => void;
}

/** A process or a connection. A session has one at a time, and none while it rests. */
export interface Conversation {
  /** Resolves once the runtime has the message, or with the reason why it will never take this one. */
  deliver(message: Message): Promise<{ refused: string } | void>;
  /** Lets go, so that the session can be opened again later. Never rejects. */
  close(): Promise<void>;
}

export interface Runtime<State = object> {
  /** Throws an error that says what to fix, before any start is claimed. */
  check(): Promise<void>;
  open(host: Host<State>): Conversation;
  /** Ends a session for good. Its conversation is closed, and may never have been open in this process. */
  end(session: string, state: Partial<State>): Promise<void>;
}

/** The runtime no longer has the session, which is reported ended. */
export class Gone extends Error {}

/** An outage, which is waited out. Any other error is tried a few times, and then fails the session. */
export class Unavailable extends Error {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
