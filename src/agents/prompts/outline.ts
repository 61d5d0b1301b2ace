const isNested = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

/** Unquoted, these would vanish, or pass for another value. */
const NEEDS_QUOTES = /^$|^\s|\s$|^["|[{]|^(?:true|false|null|-?[\d.]+)$/;

function linesOf(value: unknown, indent: string): string[] {
  if (!isNested(value)) return [];
  return Object.entries(value).flatMap(([key, child]: [string, unknown]) => {
    if (child === undefined) return [];
    const name = /^\w[\w .-]*$/.test(key) ? key : JSON.stringify(key);
    const head = indent + (Array.isArray(value) ? "-" : `${name}:`);
    if (isNested(child)) return [head, ...linesOf(child, `${indent}  `)];
    if (typeof child !== "string") return `${head} ${JSON.stringify(child)}`;
    // The indent keeps a line of a value from passing for another name.
    if (/[\r\n]/.test(child))
      return [`${head} |`, ...child.split(/\r\n?|\n/).map((line) => `${indent}  ${line}`)];
    return `${head} ${NEEDS_QUOTES.test(child) ? `"${child}"` : child}`;
  });
}

/**
 * An object for a person to read: one name a line, and text as it is, with no escapes. It is not for parsing, and
 * loading a YAML library would take most of a hook's start-up time.
 */
export const outline = (value: unknown) => linesOf(value, "").join("\n");
