// What agents and people write reaches a terminal only through this file.

/** Controls start escape sequences or move the cursor, and direction marks reorder what is read. */
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const harmless = (text: string) => text.replaceAll("\r\n", "\n").replace(UNSAFE, escaped);

/** For text that must not pass for a line, or a column, of ours. */
export const oneLine = (text: string) => harmless(text).replace(/[\n\t]/g, " ");

export function print(text: string) {
  clearProgress();
  process.stdout.write(`${harmless(text)}\n`);
}

/** The escapes are JSON's own, so a parser reads back exactly what was written. */
export const printAsJson = (value: unknown) => print(JSON.stringify(value, null, 2));

const CLEAR_LINE = "\r\x1b[K";
let isProgressShown = false;

function clearProgress() {
  if (isProgressShown) process.stderr.write(CLEAR_LINE);
  isProgressShown = false;
}

/** One line on stderr, which leaves stdout to the answer. */
export function say(text: string) {
  clearProgress();
  process.stderr.write(`${oneLine(text)}\n`);
}

/** On a terminal, keeps one line up to date until the work ends. Elsewhere it writes nothing. */
export async function withProgress<Result>(describe: () => string, work: () => Promise<Result>) {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work();
  const started = performance.now();
  const timer = setInterval(() => {
    const seconds = Math.round((performance.now() - started) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    // A line that wrapped could not be drawn over.
    const line = oneLine(`${clock}  ${describe()}`).slice(0, (process.stderr.columns || 80) - 1);
    process.stderr.write(CLEAR_LINE + line);
    isProgressShown = true;
  }, 500);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}
