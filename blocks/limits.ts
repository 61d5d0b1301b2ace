/** Slack's limits on single fields. One field past its limit sinks the whole message. */
export const SLACK = {
  header: 150,
  text: 3000,
  option: 75,
  placeholder: 150,
  label: 2000,
  input: 3000,
  url: 3000,
  listIndent: 8,
} as const;

/** How much may be drawn in one place. `weight` is as `weigh` counts it. */
export interface Room {
  weight: number;
  blocks: number;
}

/** Slack documents no ceiling for a whole message, but has refused rich text at 11,341 characters. */
export const ROOM = {
  message: { weight: 10_500, blocks: 50 },
  /** Leaves the card room for an answer with the longest note. */
  question: { weight: 6000, blocks: 30 },
  /** What the card shows of a question that does not fit. */
  excerpt: { weight: 600, blocks: 6 },
  /** Holds the heaviest part that cannot be cut: a link or an image. */
  page: { weight: 8000, blocks: 40 },
  home: { weight: 20_000, blocks: 100 },
  /** The longest question that a list shows whole. */
  listed: { weight: 1200, blocks: 8 },
} as const satisfies Record<string, Room>;
