const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

const inFull = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 21 });

/** Without an exponent, which Slack's number input does not take. */
export const writeNumber = (value: number) => inFull.format(value);

const significantDigits = (text: string) =>
  text
    .replace(/\D/g, "")
    .replace(/^0+/, "")
    .replace(/(?<!0)0+$/, "");

/** Takes only a plain decimal that reaches the agent exactly as it was typed. */
export function readNumber(typed: string): { value: number } | { error: string } {
  const text = typed.trim();
  if (!DECIMAL.test(text)) return { error: "Enter a number such as 1250 or 0.5, with no commas or units." };
  const value = Number(text);
  if (!Number.isFinite(value) || significantDigits(writeNumber(value)) !== significantDigits(text)) {
    return { error: "This number has too many digits to be passed on exactly. Use at most 15." };
  }
  return { value: value === 0 ? 0 : value };
}
