import { BOT, TEAM } from "../workspace/directory.ts";
import type { SlackEvent, Workspace } from "../workspace/workspace.ts";
import type { Ack, AppConnection, Retry } from "./connection.ts";

const RETRY_AFTER_MS = [0, 60_000, 300_000];

export interface EventFault {
  /** Delivers the event this many times under one `event_id`, the later ones marked as retries. */
  copies?: number;
  /** Loses the first delivery, so that the app only sees a retry. */
  onlyAsRetry?: boolean;
}

/** The Events API: envelopes, retries of what was not acknowledged, and the ways it goes wrong. */
export class Events {
  fault: EventFault = {};
  readonly #workspace: Workspace;
  readonly #connection: AppConnection;
  readonly #retries = new Map<NodeJS.Timeout, () => Promise<Ack>>();
  #held: (() => Promise<Ack>)[] | undefined;
  #serial = 0;
  #closed = false;

  constructor(workspace: Workspace, connection: AppConnection) {
    this.#workspace = workspace;
    this.#connection = connection;
  }

  /** Resolves with the first delivery's acknowledgement; with none where the event is held or not sent. */
  async send(event: SlackEvent, fault?: EventFault): Promise<Ack | undefined> {
    const { directory } = this.#workspace;
    const channel = directory.channels.get(event.channel ?? "");
    if (channel && !channel.members.has(BOT.userId)) return undefined;
    const envelope = {
      type: "event_callback",
      team_id: TEAM.id,
      api_app_id: BOT.appId,
      event,
      event_id: `Ev${++this.#serial}`,
      event_time: Math.floor(Date.now() / 1000),
      authorizations: [
        {
          enterprise_id: null,
          team_id: TEAM.id,
          user_id: BOT.userId,
          is_bot: true,
          is_enterprise_install: false,
        },
      ],
      is_ext_shared_channel: channel ? directory.isShared(channel) : false,
    };
    const { copies = 1, onlyAsRetry = false } = { ...this.fault, ...fault };
    const deliver = async () => {
      const first = onlyAsRetry ? 1 : 0;
      const ack = await this.#deliver(
        envelope,
        onlyAsRetry ? { attempt: 1, reason: "http_timeout" } : undefined,
      );
      for (let copy = 1; copy < copies; copy++) {
        await this.#deliver(envelope, { attempt: first + copy, reason: "http_timeout" });
      }
      return ack;
    };
    if (!this.#held) return deliver();
    this.#held.push(deliver);
    return undefined;
  }

  hold(): void {
    this.#held ??= [];
  }

  async release({ reversed = false } = {}): Promise<Ack[]> {
    const held = this.#held ?? [];
    this.#held = undefined;
    const acks = [];
    for (const deliver of reversed ? held.toReversed() : held) acks.push(await deliver());
    return acks;
  }

  /** Sends the retries that Slack would send after one and five minutes. */
  retryNow(): Promise<Ack[]> {
    return Promise.all([...this.#retries.values()].map((retry) => retry()));
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#retries.keys()) clearTimeout(timer);
  }

  async #deliver(envelope: object, retry?: Retry): Promise<Ack> {
    const ack = await this.#connection.send("events_api", envelope, retry);
    const attempt = retry?.attempt ?? 0;
    const delay = RETRY_AFTER_MS[attempt];
    if (!ack.failure || delay === undefined || this.#closed) return ack;
    const next = { attempt: attempt + 1, reason: ack.failure };
    const again = () => {
      clearTimeout(timer);
      this.#retries.delete(timer);
      return this.#deliver(envelope, next);
    };
    const timer = setTimeout(() => void again(), delay).unref();
    this.#retries.set(timer, again);
    return ack;
  }
}
