/** Stamped on every revision, so that a later release knows how to read it. */
export const WIRE_VERSION = 1;

export const DEFAULT_SESSION = "default";
export const EVERY_SESSION = "*";
export const DEFAULT_INBOX = "default";

/** Every bound that a caller can meet. Lengths count code points. */
export const MAX = {
  bodyBytes: 1024 * 1024,
  bodyValues: 5000,
  fileBytes: 5 * 1024 * 1024,
  filesPerMinute: 60,
  key: 80,
  name: 80,
  title: 160,
  label: 160,
  detail: 600,
  reason: 600,
  blocks: 8,
  blockText: 8000,
  url: 2000,
  path: 500,
  alt: 300,
  options: 6,
  fields: 8,
  value: 1000,
  note: 4000,
  comment: 8000,
  task: 16_000,
  message: 16_000,
  messagesWaiting: 100,
  plan: 64_000,
  commentsKept: 100,
  commentsPerRevision: 100,
  session: 200,
  liveSessions: 100_000,
  sessionUpdatesPerMinute: 6000,
  metadataBytes: 4096,
  metadataDepth: 32,
  eventId: 128,
  clientKey: 255,
  people: 500,
  notify: 10,
  waitSeconds: 55,
  waitsPerToken: 20_000,
  seconds: 10 * 365 * 86_400,
  openPage: 1000,
  pageBytes: 16 * 1024 * 1024,
  settledListed: 200,
  sessionsListed: 1000,
  deliveriesListed: 100,
} as const;
