import type { FastifyReply } from "fastify";

/** Calls back once, when the answer has left or the caller has hung up. */
export function whenOver({ raw, request: { socket } }: FastifyReply, callback: () => void) {
  if (raw.destroyed || socket.destroyed) callback();
  else raw.once("close", callback);
}
