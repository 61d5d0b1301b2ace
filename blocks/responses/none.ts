import { button } from "../controls.ts";
import type { Asking } from "./kind.ts";

const reply = "acknowledged";

export const none: Asking = {
  wants: { open: "has a notice", settled: "posted a notice" },
  controls: (target) => [button(target, "Acknowledge", { do: "answer", pick: reply })],
  pick: (pick) => (pick === reply ? { reply } : undefined),
  submit: "Acknowledge",
  inputs: () => [],
  read: () => ({ reply: { reply } }),
};
