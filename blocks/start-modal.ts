import type { InputBlock, ModalView } from "@slack/types";
import { MAX } from "../src/wire/bounds.ts";
import { FORMAT, INPUT_ACTION } from "./controls.ts";
import { plain } from "./elements.ts";
import type { Values } from "./inputs.ts";
import { SLACK } from "./limits.ts";
import { brief, startOf } from "./text.ts";

export const START_MODAL = "askwire-start";
export const MORE_ROOM_ACTION = `${FORMAT}-start:more`;
export const FIRST_TASK_BLOCK = "task:0";

const AGENT_BLOCK = "agent";
const MAX_OPTIONS = 100;
const MAX_BOXES = Math.ceil(MAX.task / SLACK.input);

/** An agent that this person may start, and in which inbox. */
export interface Startable {
  inboxId: number;
  inbox: string;
  agent: string;
  hasPlan: boolean;
}

/** What the modal remembers between drawings. */
interface Kept {
  channel: string;
  boxes: number;
}

export function renderStartModal(startable: Startable[], { channel, boxes }: Kept, task = ""): ModalView {
  const inboxes = new Set(startable.map(({ inbox }) => inbox));
  const options = startable.slice(0, MAX_OPTIONS).map(({ inboxId, inbox, agent }) => ({
    text: plain(brief(inboxes.size > 1 ? `${agent} (${inbox})` : agent, SLACK.option)),
    value: `${inboxId} ${agent}`,
  }));
  const hasPlan = startable.some((each) => each.hasPlan);
  const box = (index: number): InputBlock => ({
    type: "input",
    block_id: `task:${index}`,
    optional: index > 0 || hasPlan,
    label: plain(index === 0 ? "Task" : `Task, part ${index + 1}`),
    ...(index === 0 && hasPlan && { hint: plain("Leave it empty to start on the inbox's plan.") }),
    element: {
      type: "plain_text_input",
      action_id: INPUT_ACTION,
      multiline: true,
      max_length: SLACK.input,
      ...(index === 0 && task && { initial_value: startOf(task, SLACK.input) }),
    },
  });
  const moreRoom = { type: "button", text: plain("More room"), action_id: MORE_ROOM_ACTION } as const;
  return {
    type: "modal",
    callback_id: START_MODAL,
    private_metadata: `${channel} ${boxes}`,
    title: plain("Start an agent"),
    submit: plain("Start"),
    close: plain("Cancel"),
    blocks: [
      {
        type: "input",
        block_id: AGENT_BLOCK,
        label: plain("Agent"),
        ...(startable.length > MAX_OPTIONS && { hint: plain(`Slack lists only the first ${MAX_OPTIONS}.`) }),
        element: {
          type: "static_select",
          action_id: INPUT_ACTION,
          options,
          ...(options.length === 1 && { initial_option: options[0] }),
        },
      },
      ...Array.from({ length: Math.min(boxes, MAX_BOXES) }, (_, index) => box(index)),
      ...(boxes < MAX_BOXES ? [{ type: "actions" as const, elements: [moreRoom] }] : []),
    ],
  };
}

/** The boxes' texts are joined by line breaks. With nothing typed at all, `task` is undefined. */
export function readStartModal(privateMetadata: string, values: Values) {
  const [channel = "", boxes] = privateMetadata.split(" ");
  const [inboxId, agent] = values[AGENT_BLOCK]?.[INPUT_ACTION]?.selected_option?.value?.split(" ") ?? [];
  const parts = Array.from(
    { length: MAX_BOXES },
    (_, index) => values[`task:${index}`]?.[INPUT_ACTION]?.value,
  );
  return {
    channel,
    boxes: Number(boxes),
    inboxId: Number(inboxId),
    agent,
    task: parts.filter(Boolean).join("\n") || undefined,
  };
}
