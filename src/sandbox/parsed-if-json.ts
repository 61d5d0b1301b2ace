/** Text that is not JSON comes back as it is, for a schema to refuse. */
export function parsedIfJson(text: string): unknown {
  if (!text) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
