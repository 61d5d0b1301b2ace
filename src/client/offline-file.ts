import { basename, parse } from "node:path";
import { type Post, post as postSchema } from "../wire/post.ts";
import { parseRequest } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import { timestamp } from "../wire/text.ts";
import { FileFault } from "./errors.ts";
import { eventIdOf, fs, type Mark, MARKS, readText, sha256, writeAtomically } from "./files.ts";
import { noticeOf } from "./state-hub.ts";
import { type Fields, parseFields, type YamlFields } from "./yaml-text.ts";

/** A pending file, read and checked. */
export interface OfflineFile {
  path: string;
  text: string;
  digest: string;
  post: Post;
  /** Its place in the order of posting. */
  time: number;
  /** When the agent tried to post it, where the file says so. */
  recordedAt?: number;
  namesNoSession: boolean;
  /** As a spool wrote it, on this machine or on another. */
  isSpooled: boolean;
  /** Where the word `pending` starts. */
  statusAt: number;
  lineOf: YamlFields["lineOf"];
}

const PENDING = "pending";

function canonical(_name: string, value: unknown) {
  if (typeof value === "string") return value.trimEnd().normalize();
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same however the file was saved, quoted, ordered or commented. */
export const digestOf = ({ status: _status, ...content }: Fields) =>
  sha256(JSON.stringify(content, canonical));

/** With the file's name, since tomorrow's copy of an item is a new question though it has the same words. */
export const digestOfItem = (fields: Fields, path: string) => digestOf({ ...fields, file: parse(path).name });

/** Ends a spooled file's name, and keeps two machines' files from meeting under one name in a merge. */
export const spoolSuffixOf = (fields: Fields) => `-${digestOf(fields).slice(0, 8)}.yaml`;

/** An item has no `type` of its own, so that field tells a State Hub event. */
const looksLikeEvent = (text: string) => /^type *:/m.test(text);

/** Which item a file is about, as far as that can be read from one that does not parse. */
export function subjectIn(text: string) {
  const isJson = /^\s*\{/.test(text);
  const field = (name: string) =>
    new RegExp(`${isJson ? `"${name}"` : `^\\uFEFF?${name}`} *:\\s*["']?([^\\s"',}]+)`, "m").exec(text)?.[1];
  const key = field("key");
  return key && !looksLikeEvent(text) ? { key, session: field("session") } : undefined;
}

/**
 * Undefined for a file that has been dealt with. Throws a `FileFault` for one that cannot be posted.
 * `session` is for an item that names none.
 */
export function parseOfflineFile(path: string, text: string, session?: string): OfflineFile | undefined {
  const guess = looksLikeEvent(text);
  let yaml = parseFields(text, { asTyped: guess });
  const isEvent = "type" in yaml.fields;
  if (isEvent !== guess) yaml = parseFields(text, { asTyped: isEvent });

  const { status, ...content } = yaml.fields;
  const word = typeof status === "string" ? status.trim().toLowerCase() : undefined;
  if (MARKS.some((mark) => mark === word)) return undefined;
  const [start = 0, end = 0] = yaml.rangeOf(["status"]) ?? [];
  const within = text.slice(start, end).search(/(?<![*\w])pending/i);
  if (word !== PENDING || within < 0) {
    throw new FileFault(`status: must be ${PENDING}, or one of ${MARKS.join(", ")}`, yaml.lineOf("status"));
  }

  const digest = isEvent ? digestOf(content) : digestOfItem(content, path);
  const { recordedAt: recorded, ...item } = content;
  const recordedAt = isEvent ? undefined : timeOf(recorded, yaml);
  const post = parseRequest(
    postSchema,
    isEvent ? noticeOf(content, digest, yaml.lineOf("type")) : { session, ...item },
  );
  if (post instanceof Refusal) throw new FileFault(post.detail, yaml.lineOf(post.errors?.[0]?.path));
  const dated = [content.recorded_at, basename(path).slice(0, 10)].find(
    (date) => typeof date === "string" && /^\d{4}-\d\d-\d\d/.test(date) && Date.parse(date),
  );
  return {
    path,
    text,
    digest,
    post: { eventId: eventIdOf(digest), ...(recordedAt ? withDeadline(post, recordedAt) : post) },
    time: recordedAt ?? (typeof dated === "string" ? Date.parse(dated) : Number.MAX_SAFE_INTEGER),
    recordedAt,
    namesNoSession: item.session === undefined,
    isSpooled: recordedAt !== undefined && path.endsWith(spoolSuffixOf(content)),
    statusAt: start + within,
    lineOf: yaml.lineOf,
  };
}

function timeOf(recordedAt: unknown, yaml: YamlFields) {
  if (recordedAt === undefined) return undefined;
  const time = parseRequest(timestamp, recordedAt);
  if (time instanceof Refusal) throw new FileFault(`recordedAt: ${time.detail}`, yaml.lineOf("recordedAt"));
  return Date.parse(time);
}

/** An ask that was good for ten minutes is not good for ten more whenever it happens to be drained. */
export const withDeadline = ({ expiresInSeconds, ...post }: Post, askedAt: number): Post =>
  expiresInSeconds ? { ...post, expiresAt: new Date(askedAt + expiresInSeconds * 1000).toISOString() } : post;

export const isUnchanged = ({ path, text }: OfflineFile) => fs.existsSync(path) && readText(path) === text;

/** Changes the one word. False where the file has changed since it was read, and so is left alone. */
export function markFile(file: OfflineFile, mark: Mark) {
  const { path, text, statusAt } = file;
  if (!isUnchanged(file)) return false;
  const marked = text.slice(0, statusAt) + mark + text.slice(statusAt + PENDING.length);
  // Not flushed: the server has the content now, and a mark that is lost is only made again.
  writeAtomically(path, marked, { mode: fs.statSync(path).mode & 0o777, flush: false });
  return true;
}
