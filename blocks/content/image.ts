import type { BlockOf } from "../../src/wire/blocks.ts";
import { literal, paragraph, richText } from "../elements.ts";
import { SLACK } from "../limits.ts";
import { link, liveUrl } from "../links.ts";
import type { Part } from "../paging.ts";
import { visible } from "../text.ts";

export function drawImage(image: BlockOf<"image">): Part[] {
  const { url, fileId } = image;
  const alt = visible(image.alt);
  const standIn = richText(
    paragraph(
      literal("🖼️ This image could not be shown: "),
      ...(url === undefined ? [literal(image.alt)] : link(url, image.alt)),
    ),
  );
  const live = url === undefined ? undefined : liveUrl(url);
  const source = live ? { url: live.href } : fileId !== undefined && { fileId };
  return [source && alt.length <= SLACK.label ? { type: "picture", alt, source, standIn } : standIn];
}
