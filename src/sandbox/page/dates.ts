const DAY_MS = 86_400_000;
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function clockTime(date: Date): string {
  return date.toLocaleTimeString("en", { timeStyle: "short" });
}

/** Fills in the tokens of Slack's date formats, in the reader's time zone. */
export function formatDate(date: Date, format: string): string {
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, token: string, pretty?: string) => {
    const near = pretty && nearDay(date);
    if (near) return near;
    if (token === "time") return clockTime(date);
    if (token === "time_secs") return date.toLocaleTimeString("en");
    if (token === "date_num") return date.toLocaleDateString("sv");
    if (token === "date_short") return date.toLocaleDateString("en", { dateStyle: "medium" });
    if (token === "date") return date.toLocaleDateString("en", { dateStyle: "long" });
    if (token === "date_long") return date.toLocaleDateString("en", { dateStyle: "full" });
    return token === "ago" ? ago(date) : whole;
  });
}

function nearDay(date: Date): string | undefined {
  const days = Math.round((new Date(date).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / DAY_MS);
  return ["yesterday", "today", "tomorrow"][days + 1];
}

function ago(date: Date): string {
  const distance = date.getTime() - Date.now();
  const [unit, length] = UNITS.find(([, ms]) => Math.abs(distance) >= ms) ?? [];
  return unit && length
    ? new Intl.RelativeTimeFormat("en").format(Math.trunc(distance / length), unit)
    : "just now";
}
