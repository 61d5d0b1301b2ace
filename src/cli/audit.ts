import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import type { AuditPage } from "../wire/audit.ts";
import type { Person } from "../wire/item.ts";
import { callAdmin } from "./admin-api.ts";

type Event = AuditPage["events"][number];

const COLUMNS = [
  "id",
  "at",
  "type",
  "inbox",
  "agent",
  "session",
  "item",
  "key",
  "revision",
  "by",
  "name",
  "via",
  "reply",
  "note",
];

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function cell(value: unknown) {
  if (value === undefined || value === null) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return `"${(/^[\s=+\-@＝＋－＠]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function csvRow({ by, ...fields }: Event) {
  const people = [by ?? []].flat() as Person[];
  const event: Record<string, unknown> = {
    ...fields,
    by: people.map(({ id }) => id).join(", ") || undefined,
    name: people.flatMap(({ name }) => name ?? []).join(", ") || undefined,
  };
  const rest = Object.entries(event).filter(([field]) => !COLUMNS.includes(field));
  const detail = rest.length > 0 ? Object.fromEntries(rest) : undefined;
  return `${[...COLUMNS.map((column) => event[column]), detail].map(cell).join(",")}\r\n`;
}

const FORMATS = {
  jsonl: { head: "", row: (event: Event) => `${JSON.stringify(event)}\n` },
  csv: { head: `${[...COLUMNS, "detail"].join(",")}\r\n`, row: csvRow },
};

interface Options {
  format: keyof typeof FORMATS;
  item?: string;
  since?: string;
}

async function* lines({ format, ...filter }: Options) {
  const { head, row } = FORMATS[format];
  let page: string | undefined;
  do {
    const query = new URLSearchParams({ ...filter, ...(page && { page }) });
    const { events, nextPage } = await callAdmin<AuditPage>("GET", `audit?${query.toString()}`);
    yield (page ? "" : head) + events.map(row).join("");
    page = nextPage;
  } while (page);
}

export function define(command: Command) {
  command
    .addOption(
      new Option("--format <format>", "JSON Lines or CSV").choices(Object.keys(FORMATS)).default("jsonl"),
    )
    .option("--item <id>", "only this item's events")
    .option("--since <time>", "only from this date or time on, in ISO 8601")
    .action((options: Options) =>
      pipeline(lines(options), process.stdout).catch((error: NodeJS.ErrnoException) => {
        // Whoever was reading, such as `head`, has had enough.
        if (error.code !== "EPIPE") throw error;
      }),
    );
}
