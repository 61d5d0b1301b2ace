import { LRUCache } from "lru-cache";
import { preformatted, richText } from "../elements.ts";
import { drawDocument } from "../markdown/document.ts";
import { type Part, weighAll } from "../paging.ts";

/** Markdown that would swell past this many times its length is shown as written. */
const MOST_GROWTH = 4;
const GROWTH_ALLOWED_ANYWAY = 2000;

// A card is redrawn for each change of state, and its modals and list entries show the same text.
const drawn = new LRUCache<string, readonly Part[]>({
  maxSize: 500_000,
  sizeCalculation: (_, source) => 200 + source.length,
  memoMethod(source) {
    const isModest = (parts: Part[]) =>
      weighAll(parts) <= MOST_GROWTH * source.length + GROWTH_ALLOWED_ANYWAY;
    const asWritten = [richText(preformatted(source))];
    // Invisible characters swell the text however it is drawn, and then parsing it would be wasted.
    const parts = isModest(asWritten) && drawDocument(source);
    return parts && isModest(parts) ? parts : asWritten;
  },
});

/** The parts are shared between calls, so they must not be changed. */
export const drawMarkdown = ({ text }: { text: string }) => drawn.memo(text.replace(/^\ufeff/, ""));
