import type { App, Receiver } from "@slack/bolt";
import type { Logger } from "pino";

export type Payload = Record<string, unknown>;

/**
 * Hands payloads from either transport to Bolt. Bolt acknowledges an event before its listeners run, and Slack
 * never sends an acknowledged event again; so here an event is acknowledged only once its listeners are done.
 */
export class CommitFirstReceiver implements Receiver {
  readonly #log: Logger;
  readonly #onEventLost: () => void;
  #app?: App;

  constructor(log: Logger, onEventLost: () => void) {
    this.#log = log;
    this.#onEventLost = onEventLost;
  }

  init(app: App) {
    this.#app = app;
  }

  async start() {}

  async stop() {}

  /** Says whether the payload was acknowledged. It never rejects. */
  async receive(body: Payload, acknowledge: (response?: unknown) => unknown) {
    const isEvent = body.type === "event_callback";
    let acknowledged = false;
    const ack = async (response?: unknown) => {
      if (acknowledged) return;
      acknowledged = true;
      await acknowledge(response);
    };
    try {
      await this.#app?.processEvent({ body, ack: isEvent ? async () => {} : ack });
      if (!acknowledged && !isEvent) this.#log.warn({ type: body.type }, "ignored an unknown Slack payload");
      await ack();
    } catch (error) {
      this.#log.error({ err: error, type: body.type }, "could not handle a Slack payload");
      if (isEvent) this.#onEventLost();
    }
    return acknowledged;
  }
}
