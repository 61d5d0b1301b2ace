import fs from "node:fs";
import { parseEnv } from "node:util";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const VALUE = /"[^"]*"|'[^']*'|`[^`]*`|[^\s"'`#][^#\n]*/.source;
/** From the start of a text, each line that is blank, a comment, or NAME=value with perhaps a comment after a space. */
const SOUND_LINES = new RegExp(
  String.raw`[ \t]*(?:(?:export +)?[\w.-]+[ \t]*=(?:[ \t]*(?:${VALUE}))?)?(?:[ \t]*(?<!\S)#.*)?(?:\n|$)`,
  "gy",
);

export const withoutBlanks = (env: NodeJS.Dict<string>): NodeJS.Dict<string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );

function decode(file: string) {
  const bytes = fs.readFileSync(file);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** Text that `parseEnv` reads as it was meant. Left alone, that skips or cuts short what it does not understand. */
export function readEnvText(file: string) {
  // After a lone CR, or after `NAME=` and a space, parseEnv takes the next line for part of the value.
  const text = decode(file)
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join("\n");
  const sound = text.match(SOUND_LINES)?.join("") ?? "";
  if (sound === text) return text;
  // The line may hold a secret, so only its number is given.
  throw new Error(
    `Line ${sound.split("\n").length} of ${file} cannot be read. ` +
      "Write NAME=value, with quotes around a value that has a #, and save the file as UTF-8.",
  );
}

export function readEnvFile(file: string) {
  // One at a time: after a comment, parseEnv takes an indented comment with a = for a setting.
  const lines = readEnvText(file).match(SOUND_LINES) ?? [];
  return withoutBlanks(Object.fromEntries(lines.flatMap((line) => Object.entries(parseEnv(line)))));
}

/** Sets what the real environment leaves unset or empty. Of several files, the last wins. */
export function loadEnvFiles(files: string[]) {
  for (const file of files.toReversed()) {
    const settings = readEnvFile(file);
    if (Object.keys(settings).length === 0 && fs.statSync(file).isFIFO())
      throw new Error(`${file} is a pipe, which Node empties before Askwire starts. Name a file.`);
    for (const [name, value] of Object.entries(settings)) {
      if (!process.env[name]?.trim()) process.env[name] = value;
    }
  }
}
