const HIDDEN = String.raw`(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]`;
const JOINING_SCRIPT = String.raw`[\p{sc=Arab}\p{sc=Deva}\p{sc=Beng}\p{sc=Mlym}\p{sc=Sinh}\p{sc=Knda}\p{sc=Telu}]`;

/** Invisible characters that are part of how an emoji or a word is spelt. */
const SPELLING = [
  String.raw`\u200d(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?.)(?=\p{Extended_Pictographic})`,
  String.raw`[\ufe0e\ufe0f](?:(?<=\p{Extended_Pictographic}.)|(?<=[\d#*].)(?=\u20e3))`,
  String.raw`[\u200c\u200d](?<=${JOINING_SCRIPT}.)(?=${JOINING_SCRIPT})`,
].join("|");

const HIDDEN_RUN = new RegExp(String.raw`(?=${HIDDEN})(?!${SPELLING})([^])\1*`, "gu");
const ONLY_ASCII = /^[\n\t -~]*$/;

/** Bounded by the few thousand characters that are hidden. */
const codes = new Map<string, string>();

const codeOf = (character: string) =>
  codes.getOrInsertComputed(character, () =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0"),
  );

/** Writes out each invisible or direction-changing character, as ⟨U+202E⟩, so that text reads as it runs. */
export function visible(text: string): string {
  if (ONLY_ASCII.test(text)) return text;
  return text.replace(HIDDEN_RUN, (run, character: string) => {
    const code = codeOf(character);
    const count = run.length / character.length;
    return count > 1 ? `⟨U+${code}×${count}⟩` : `⟨U+${code}⟩`;
  });
}

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** The first `length` UTF-16 units, or one fewer where that would halve a surrogate pair. */
export function startOf(text: string, length: number): string {
  const halvesPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, Math.max(0, halvesPair ? length - 1 : length));
}

/** Only for text that is shown whole somewhere else, or that nobody decides on. */
const clip = (text: string, length: number) =>
  text.length <= length ? text : `${startOf(text, length - 1)}…`;

/** Foreign text as a short, harmless label. */
export const brief = (text: string, length: number) => clip(oneLine(visible(text)), length);

/** Whether a one-line field of this length shows all of the text. */
export const fitsLine = (text: string, length: number) =>
  !/[\n\t]/.test(text) && Array.from(visible(text)).length <= length;

/** For a message's `text`, which Slack reads as mrkdwn and, depending on `parse`, searches for a bare @here. */
export const notification = (text: string, length = 200) =>
  brief(text, length)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=here|channel|everyone)/gi, "＠");

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
