import type { Socket } from "node:net";
import type { FastifyReply } from "fastify";

const pipelined = new WeakMap<Socket, Set<() => void>>();

const callbacksOf = (socket: Socket) =>
  pipelined.getOrInsertComputed(socket, () => {
    const callbacks = new Set<() => void>();
    socket.once("close", () => callbacks.forEach((callback) => callback()));
    return callbacks;
  });

/** Calls back once, when the answer has left or the caller has hung up. */
export function whenOver({ raw, request: { socket } }: FastifyReply, callback: () => void) {
  if (raw.destroyed || socket.destroyed) return callback();
  if (raw.socket) return void raw.once("close", callback);
  // Node tells an answer that is queued behind another on its connection nothing when that connection closes.
  const callbacks = callbacksOf(socket);
  const once = () => {
    if (callbacks.delete(once)) callback();
  };
  callbacks.add(once);
  raw.once("close", once);
}
