import { SocketModeClient } from "@slack/socket-mode";

const RETRY_MS = 2000;

/**
 * The stock client reconnects by calling `start`, and if Slack is down at that moment, it gives up with an
 * unhandled rejection. This one keeps trying.
 */
export class PersistentSocket extends SocketModeClient {
  #retry?: NodeJS.Timeout;
  #stopped = false;

  get isConnected() {
    return this.websocket?.isActive() ?? false;
  }

  override async start() {
    clearTimeout(this.#retry);
    try {
      return await super.start();
    } catch {
      // The stock client has logged why.
      if (!this.#stopped) this.#retry = setTimeout(() => void this.start(), RETRY_MS);
      return { ok: false };
    }
  }

  async stop() {
    this.#stopped = true;
    clearTimeout(this.#retry);
    const wasConnected = this.isConnected;
    const disconnected = this.disconnect();
    // With no live socket there is no close to wait for.
    if (wasConnected) await disconnected;
  }
}
