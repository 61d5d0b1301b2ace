import ipaddr from "ipaddr.js";
import { z } from "zod";
import type { Block, MessageContent, ViewContent } from "../block-kit/blocks.ts";
import type { Image } from "../block-kit/elements.ts";
import { imagesOf } from "../block-kit/walk.ts";
import { LIMITS } from "../limits.ts";
import { checkMessage, checkView } from "../validate.ts";
import type { Fault } from "../validate.ts";
import { withIds } from "../workspace/generated-ids.ts";
import type { Message } from "../workspace/messages.ts";
import { InvalidContent } from "./method.ts";
import type { Context } from "./method.ts";

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const flat = z.union([scalar, z.record(z.string(), scalar)]);
const metadataSchema = z.strictObject({
  event_type: z.string().regex(/^[\w-]+$/),
  event_payload: z.record(z.string(), z.union([flat, z.array(flat)])),
});

export function acceptMessage(context: Context, message: unknown, use: "post" | "edit") {
  const { text = "", blocks } = accept<MessageContent>(context, checkMessage(message, use), "invalid_blocks");
  return { text, blocks: blocks?.length ? withIds(blocks) : undefined };
}

export function acceptView(context: Context, view: unknown, type: ViewContent["type"]): ViewContent {
  const content = accept(context, checkView(view), "invalid_arguments");
  if (content.type === type) return content;
  throw new InvalidContent([{ code: "invalid_arguments", pointer: "/type", message: `must be ${type}` }]);
}

/** Slack takes a message whose metadata is wrong, drops the metadata, and only warns. */
export function acceptMetadata(
  { workspace }: Context,
  method: string,
  given: unknown,
): { metadata?: Message["metadata"]; warnings?: string[] } {
  if (given === undefined || JSON.stringify(given) === "{}") return {};
  const metadata = metadataSchema.safeParse(given).data;
  if (metadata && Buffer.byteLength(JSON.stringify(metadata)) <= LIMITS.metadataBytes) return { metadata };
  const code = metadata ? "metadata_too_large" : "invalid_metadata_schema";
  workspace.refusals.push({ method, faults: [{ code, pointer: "/metadata", message: "was dropped" }] });
  return { warnings: [code] };
}

function accept<Content extends { blocks?: Block[] }>(
  context: Context,
  { content, faults }: { content?: Content; faults: Fault[] },
  code: string,
): Content {
  for (const [index, block] of (content?.blocks ?? []).entries()) {
    for (const image of imagesOf(block)) {
      if (isAvailable(context, image)) continue;
      const [field, message] = image.image_url
        ? ["image_url", "downloading image failed"]
        : ["slack_file", "invalid slack file"];
      faults.push({ code, pointer: `/blocks/${index}/${field}`, message });
    }
  }
  if (!content || faults.length > 0) throw new InvalidContent(faults);
  return content;
}

/** Nothing is fetched: an address counts as reachable unless it plainly is not, from Slack's servers. */
function isAvailable({ workspace, faults }: Context, { image_url, slack_file }: Image): boolean {
  if (slack_file) {
    const id = "id" in slack_file ? slack_file.id : slack_file.url.replace(`${workspace.url}/files/`, "");
    const upload = workspace.uploads.get(id);
    return Boolean(upload?.completed && upload.mimetype);
  }
  const { protocol, hostname } = new URL(image_url ?? "");
  const host = hostname.replace(/^\[|\]$/g, "");
  if (faults.imagesFail || !/^https?:$/.test(protocol) || /(^|\.)(invalid|localhost)$/.test(host))
    return false;
  return !ipaddr.isValid(host) || ipaddr.process(host).range() === "unicast";
}
