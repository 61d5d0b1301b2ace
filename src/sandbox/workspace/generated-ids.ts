import type { Block } from "../block-kit/blocks.ts";
import { interactivesOf } from "../block-kit/walk.ts";

let serial = 0;

/** Slack makes up the ids that an app leaves out, afresh on each write. Changes the blocks in place. */
export function withIds(blocks: Block[]): Block[] {
  for (const block of blocks) {
    block.block_id ??= `+${(serial++).toString(36)}`;
    for (const element of interactivesOf(block)) element.action_id ??= `+${(serial++).toString(36)}`;
  }
  return blocks;
}
