import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { StandInSlack } from "../slack.ts";
import { route } from "./route.ts";

const call = {
  method: z.string().default("*"),
  times: z.int().min(1).optional(),
  stored: z.boolean().optional(),
};

const fault = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("rate_limit"), ...call, retryAfter: z.int().min(0).default(1) }),
  z.strictObject({ kind: z.literal("http_error"), ...call, status: z.int().min(400).max(599).default(503) }),
  z.strictObject({ kind: z.literal("slack_error"), ...call, error: z.string().min(1) }),
  z.strictObject({ kind: z.literal("reset"), ...call }),
  z.strictObject({
    kind: z.literal("events"),
    copies: z.int().min(1).max(10).optional(),
    onlyAsRetry: z.boolean().optional(),
  }),
  z.strictObject({ kind: z.enum(["outage", "drop_sockets", "late_events", "images"]) }),
]);

export function faultRoutes(server: FastifyInstance, { faults }: StandInSlack): void {
  server.post("/sandbox/faults", ({ body }) => {
    const wanted = fault.parse(body);
    if ("method" in wanted) faults.fail(wanted.method, wanted, wanted);
    else if (wanted.kind === "events") faults.events(wanted);
    else if (wanted.kind === "outage") faults.outage();
    else if (wanted.kind === "drop_sockets") faults.dropSockets();
    else if (wanted.kind === "late_events") faults.holdEvents();
    else faults.imagesFail = true;
    return {};
  });
  route(server, "DELETE /faults", {}, () => faults.clear());
}
