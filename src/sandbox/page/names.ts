import type { Screen } from "../screen.ts";

const EMOJI: Record<string, string> = {
  "+1": "👍",
  "-1": "👎",
  ballot_box_with_check: "☑️",
  eyes: "👀",
  heavy_check_mark: "✔️",
  hourglass_flowing_sand: "⏳",
  inbox_tray: "📥",
  no_entry_sign: "🚫",
  speech_balloon: "💬",
  warning: "⚠️",
  white_check_mark: "✅",
  x: "❌",
};

const names = new Map<string, string>();

export function learnNames({ users, groups, channels }: Screen): void {
  for (const { id, name } of [...users, ...channels]) names.set(id, name);
  for (const { id, handle } of groups) names.set(id, handle);
}

export function nameOf(id: string): string {
  return names.get(id) ?? id;
}

/** Steps of the golden angle keep neighbours' colours far apart. */
export function hueOf(id: string): number {
  return 160 + [...names.keys()].indexOf(id) * 137.5;
}

export function emoji(name: string): string {
  return Object.hasOwn(EMOJI, name) ? String(EMOJI[name]) : `:${name}:`;
}

/** Turns what a person types into Slack's markup, as its message box does. */
export function toMarkup(typed: string): string {
  const ids = new Map([...names].map(([id, name]) => [name.toLowerCase(), id]));
  return typed
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/https?:\/\/[^\s|]*[^\s|.,;:!?)]|(?<!\S)@(\w+)/g, (whole, name?: string) => {
      if (!name) return `<${whole}>`;
      const id = ids.get(name.toLowerCase());
      if (id?.startsWith("U")) return `<@${id}>`;
      if (id?.startsWith("S")) return `<!subteam^${id}>`;
      return name === "here" || name === "channel" ? `<!${name}>` : whole;
    });
}
