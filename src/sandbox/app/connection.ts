import { createHmac, randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { Agent, request } from "undici";
import { WebSocketServer } from "ws";
import type { WebSocket } from "ws";
import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { parsedIfJson } from "../parsed-if-json.ts";
import { BOT } from "../workspace/directory.ts";

export type PayloadKind = "events_api" | "interactive" | "slash_commands";

/** Whether and how the app acknowledged a payload within Slack's three seconds. */
export interface Ack {
  acked: boolean;
  ms: number;
  /** What came with the acknowledgement, such as a modal's errors. */
  body?: unknown;
  /** In HTTP mode. */
  status?: number;
  failure?: "connection_failed" | "http_timeout" | "http_error";
}

export interface Retry {
  attempt: number;
  reason: string;
}

type Outcome = Omit<Ack, "acked" | "ms">;

const socketAck = z.object({ envelope_id: z.string(), payload: z.unknown().optional() });

/** The way from Slack to the app: signed HTTP once it has a request URL, else any one open socket. */
export class AppConnection {
  requestUrl: string | undefined;
  /** During an outage nothing reaches the app. */
  down = false;
  readonly #signingSecret: string;
  readonly #changed: () => void;
  readonly #http = new Agent();
  readonly #server = new WebSocketServer({ noServer: true });
  readonly #tickets = new Set<string>();
  readonly #awaited = new Map<string, (outcome: Outcome) => void>();
  #sockets: WebSocket[] = [];
  #turn = 0;

  constructor(signingSecret: string, changed: () => void) {
    this.#signingSecret = signingSecret;
    this.#changed = changed;
  }

  get openSockets(): number {
    return this.#sockets.length;
  }

  /** The path of a socket's address. It works once. */
  issueTicket(): string {
    const path = `/link/?ticket=${randomUUID()}`;
    this.#tickets.add(path);
    return path;
  }

  upgrade(incoming: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (this.down || !this.#tickets.delete(incoming.url ?? "")) stream.destroy();
    else this.#server.handleUpgrade(incoming, stream, head, (socket) => this.#greet(socket));
  }

  async send(kind: PayloadKind, payload: object, retry?: Retry): Promise<Ack> {
    const started = performance.now();
    let outcome: Outcome = { failure: "connection_failed" };
    if (!this.down) {
      outcome = await (this.requestUrl
        ? this.#overHttp(this.requestUrl, kind, payload, retry)
        : this.#overSocket(kind, payload, retry));
    }
    return { acked: !outcome.failure, ms: performance.now() - started, ...outcome };
  }

  dropSockets(): void {
    for (const socket of this.#server.clients) socket.terminate();
    this.#sockets = [];
  }

  /** Asks the app to reconnect, as Slack does every few hours, and sends no more over the old sockets. */
  refreshSockets(): void {
    for (const socket of this.#sockets.splice(0)) {
      socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    }
  }

  async close(): Promise<void> {
    this.down = true;
    this.dropSockets();
    for (const settle of this.#awaited.values()) settle({ failure: "connection_failed" });
    await this.#http.destroy();
  }

  #greet(socket: WebSocket): void {
    socket.on("error", () => socket.terminate());
    if (this.#sockets.length >= LIMITS.sockets) {
      socket.send(JSON.stringify({ type: "disconnect", reason: "too_many_websockets" }));
      return socket.close();
    }
    socket.on("message", (data: Buffer) => {
      const ack = socketAck.safeParse(parsedIfJson(data.toString())).data;
      if (ack) this.#awaited.get(ack.envelope_id)?.({ body: ack.payload });
    });
    socket.on("close", () => {
      this.#sockets = this.#sockets.filter((open) => open !== socket);
      this.#changed();
    });
    const count = this.#sockets.push(socket);
    socket.send(
      JSON.stringify({ type: "hello", num_connections: count, connection_info: { app_id: BOT.appId } }),
    );
    this.#changed();
  }

  #overSocket(type: PayloadKind, payload: object, retry?: Retry): Promise<Outcome> {
    const socket = this.#sockets[this.#turn++ % this.#sockets.length];
    if (!socket) return Promise.resolve({ failure: "connection_failed" });
    const envelope_id = randomUUID();
    const submission = "type" in payload && payload.type === "view_submission";
    const accepts_response_payload = submission || type === "slash_commands";
    const retries = type === "events_api" && {
      retry_attempt: retry?.attempt ?? 0,
      retry_reason: retry?.reason ?? "",
    };
    return new Promise((resolve) => {
      const settle = (outcome: Outcome) => {
        clearTimeout(timer);
        this.#awaited.delete(envelope_id);
        resolve(outcome);
      };
      const timer = setTimeout(settle, LIMITS.ackMs, { failure: "http_timeout" });
      this.#awaited.set(envelope_id, settle);
      socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload, ...retries }));
    });
  }

  async #overHttp(url: string, kind: PayloadKind, payload: object, retry?: Retry): Promise<Outcome> {
    const body = encode(kind, payload);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", this.#signingSecret)
      .update(`v0:${timestamp}:${body}`)
      .digest("hex");
    const headers = {
      "content-type": kind === "events_api" ? "application/json" : "application/x-www-form-urlencoded",
      "x-slack-request-timestamp": timestamp,
      "x-slack-signature": `v0=${signature}`,
      ...(retry && { "x-slack-retry-num": String(retry.attempt), "x-slack-retry-reason": retry.reason }),
    };
    const signal = AbortSignal.timeout(LIMITS.ackMs);
    try {
      const response = await request(url, { method: "POST", headers, body, signal, dispatcher: this.#http });
      const answer = { status: response.statusCode, body: parsedIfJson(await response.body.text()) };
      return answer.status < 300 ? answer : { ...answer, failure: "http_error" };
    } catch {
      return { failure: signal.aborted ? "http_timeout" : "connection_failed" };
    }
  }
}

function encode(kind: PayloadKind, payload: object): string {
  if (kind === "events_api") return JSON.stringify(payload);
  if (kind === "interactive") return `payload=${encodeURIComponent(JSON.stringify(payload))}`;
  return new URLSearchParams(Object.entries(payload)).toString();
}
