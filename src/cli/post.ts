import type { Command } from "commander";
import { AskwireError, FileFault } from "../client/errors.ts";
import { decodeText, readUpToLimit } from "../client/files.ts";
import type { YamlFields } from "../client/yaml-text.ts";
import { MAX } from "../wire/bounds.ts";
import type { Post } from "../wire/post.ts";
import { connected, SESSION_OPTION } from "./connection.ts";
import { postAndReport, SPOOL_HELP } from "./posting.ts";

export function define(command: Command) {
  command
    .argument("<file>", "an item in JSON or YAML, or - for stdin")
    .option(...SESSION_OPTION)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `${SPOOL_HELP}

Example:
  echo '{"key":"deploy","title":"Deploy?","response":{"type":"approval"}}' | askwire post -`,
    )
    .action((file: string, options: { session?: string; json?: boolean }) =>
      connected({}, async (connection) => {
        let lineOf: YamlFields["lineOf"] | undefined;
        try {
          const read = await readItem(file);
          lineOf = read.lineOf;
          const session = options.session ?? read.fields.session ?? connection.settings.session;
          // The server checks it, or the spool does.
          await postAndReport(connection, { ...read.fields, session } as Post, options.json);
        } catch (error) {
          const isItsContent = error instanceof AskwireError && error.errors;
          if (!isItsContent && !(error instanceof FileFault)) throw error;
          const line = error instanceof FileFault ? error.line : lineOf?.(error.errors?.[0]?.path);
          throw new Error(`${file === "-" ? "stdin" : file}${line ? `:${line}` : ""}: ${error.message}`, {
            cause: error,
          });
        }
      }),
    );
}

async function readStdin() {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX.bodyBytes) break;
  }
  return decodeText(Buffer.concat(chunks));
}

async function readItem(file: string): Promise<Pick<YamlFields, "fields"> & Partial<YamlFields>> {
  let text: string;
  try {
    text = file === "-" ? await readStdin() : readUpToLimit(file);
  } catch (error) {
    throw error instanceof FileFault
      ? error
      : new FileFault(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  const fields = asJson(text);
  // JSON is YAML too, so the slower parser reads whatever is left, and knows the line of a mistake.
  return fields ? { fields } : (await import("../client/yaml-text.ts")).parseFields(text);
}

function asJson(text: string) {
  try {
    const fields: unknown = JSON.parse(text);
    // Throws where it nests too deep to be sent.
    return JSON.stringify(fields).startsWith("{") ? (fields as YamlFields["fields"]) : undefined;
  } catch {
    return undefined;
  }
}
