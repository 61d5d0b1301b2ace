import type { WebClient } from "@slack/web-api";
import WebSocket from "ws";
import { z } from "zod";
import type { Payload } from "./receiver.ts";
import { socketAddress } from "./socket-address.ts";

const HELLO_MS = 10_000;
const CLOSE_MS = 2000;
/** What Slack allows an app. */
const MAX_SOCKETS = 10;

const frame = z.object({
  type: z.string(),
  reason: z.string().optional(),
  num_connections: z.int().default(1),
  connection_info: z.object({ app_id: z.string() }).optional(),
  envelope_id: z.string().optional(),
  payload: z.record(z.string(), z.unknown()).default({}),
});

export interface SocketCount {
  /** Of everyone who holds one of the app's app-level tokens. The counting socket is left out. */
  open: number;
  appId?: string;
}

type Receive = (body: Payload, ack: (response?: unknown) => void) => Promise<unknown>;

/**
 * Slack tells how many sockets an app has only when it greets a new one, and from then on may send that one any
 * click or event. So it closes at the greeting, and what slips in goes to `receive`, which alone may acknowledge it.
 */
export async function countSockets(web: WebClient, appToken: string, receive: Receive): Promise<SocketCount> {
  const socket = new WebSocket(await socketAddress(web, appToken));
  const handling: Promise<unknown>[] = [];
  let count: SocketCount | undefined;
  let failure = new Error("Slack's socket closed before its greeting");
  let timer = setTimeout(() => socket.terminate(), HELLO_MS);

  async function close() {
    await Promise.allSettled(handling);
    socket.close();
    clearTimeout(timer);
    timer = setTimeout(() => socket.terminate(), CLOSE_MS).unref();
  }

  socket.on("error", (error) => (failure = error));
  socket.on("message", (data: Buffer) => {
    const message = read(data);
    if (message?.envelope_id) {
      const { envelope_id } = message;
      const ack = (payload: unknown = {}) => socket.send(JSON.stringify({ envelope_id, payload }));
      handling.push(receive(message.payload, ack));
    } else if (message?.type === "hello" || message?.reason === "too_many_websockets") {
      const open = message.type === "hello" ? message.num_connections - 1 : MAX_SOCKETS;
      count ??= { open, appId: message.connection_info?.app_id };
      // After the frames that came with this one.
      setImmediate(() => void close());
    }
  });
  await new Promise((resolve) => socket.on("close", resolve));
  clearTimeout(timer);
  await Promise.allSettled(handling);
  if (!count) throw failure;
  return count;
}

function read(data: Buffer) {
  try {
    return frame.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
