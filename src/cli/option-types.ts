import { InvalidArgumentError } from "commander";

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** In seconds. A bare number is seconds too. */
export function duration(text: string) {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhd]?)$/i.exec(text.trim()) ?? [];
  if (!amount) throw new InvalidArgumentError("Give a duration such as 45s, 30m, 2h or 7d.");
  return Math.round(Number(amount) * (UNIT_SECONDS[unit?.toLowerCase() ?? ""] ?? 1));
}

export function wholeNumber(text: string) {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

/** Takes commas, and the option given more than once. */
export const list = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(/[\s,]+/).filter(Boolean),
];

/** `--unset a,b` as the nulls of a patch. */
export const unsetting = (names: string[] = []) =>
  Object.fromEntries(
    names.map((name) => [name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()), null]),
  );
