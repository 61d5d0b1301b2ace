import { pipeline, Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";

/*
 * A backup is lines of JSON, gzipped: a header, then each table's heading and its rows, then an end mark.
 * A row is an array of PostgreSQL's own text for each value, so nothing is lost to JavaScript's types.
 */

export const FORMAT = "askwire-backup";

export const header = z.object({
  format: z.literal(FORMAT),
  version: z.int(),
  createdAt: z.string(),
  migrations: z.array(z.string()).min(1),
});
export type Header = z.infer<typeof header>;

const heading = z.object({
  table: z.string(),
  columns: z.array(z.string()),
  /** By column, the last number that its sequence gave out. */
  sequences: z.record(z.string(), z.string()),
});
export type Heading = z.infer<typeof heading>;

export const marker = z.union([heading, z.object({ rows: z.int() })]);

/** Whole lines, without their ends, in batches of any size. */
export type Lines = AsyncIterable<string[]>;

export const damaged = () => new Error("The backup is cut short or damaged. Nothing was restored.");
const foreign = () => new Error("That is not a backup made by `askwire db backup`. Nothing was restored.");

export function compress(lines: Lines): Readable {
  async function* text() {
    for await (const batch of lines) yield `${batch.join("\n")}\n`;
  }
  // An error destroys the last stream too, and so reaches its reader.
  return pipeline(Readable.from(text(), { highWaterMark: 1 }), createGzip(), () => {});
}

const OPENING = `{"format":"${FORMAT}"`;

/** Not by readline, which also ends a line at U+2028, and a row may hold one. */
export async function* decompress(file: Readable): Lines {
  const text = pipeline(file, createGunzip({ chunkSize: 256 * 1024 }), () => {}).setEncoding("utf8");
  let start = "";
  let unfinished = "";
  try {
    for await (const chunk of text as AsyncIterable<string>) {
      start += chunk.slice(0, OPENING.length - start.length);
      if (!OPENING.startsWith(start)) throw foreign();
      const lines = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      if (lines.length > 0) yield lines;
    }
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!code.startsWith("Z_")) throw error;
    throw start || code === "Z_BUF_ERROR" ? damaged() : foreign();
  }
  if (!start) throw foreign();
  if (unfinished) throw damaged();
}
