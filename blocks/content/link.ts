import type { BlockOf } from "../../src/wire/blocks.ts";
import { literal, paragraph, richText } from "../elements.ts";
import { link } from "../links.ts";

export const drawLink = ({ url, label }: BlockOf<"link">) => [
  richText(paragraph(literal("🔗 "), ...link(url, label))),
];
