import type { Call, Interaction } from "./interactions.ts";

/** The fields of eve's events that the runner reads. */
export interface Fact {
  type: string;
  data: Record<"deliveryId" | "turnId" | "partId" | "callId" | "interactionId" | "outcome", string> & {
    value?: unknown;
    reply?: string[];
    error?: { message: string };
    capability: { name: string };
    input?: unknown;
    request: Interaction["request"];
    subject: { callId?: string };
    origin?: { call?: Call };
  };
}

/** Whether it can change what the session is working on or waiting for. */
export const isMilestone = ({ type }: Fact) =>
  /^(turn\.(started|settled)|delivery\.settled|interaction\.)/.test(type);
