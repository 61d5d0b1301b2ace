import type { RichTextLink, RichTextText } from "@slack/types";
import { literal, type Style } from "./elements.ts";
import { SLACK } from "./limits.ts";
import { oneLine, visible } from "./text.ts";

const LONGEST_LABEL = 600;
const LONGEST_HOST = 260;

/** The address as a browser would follow it, if Slack may link to it. */
export function liveUrl(address: string): URL | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  return url.href.length <= SLACK.url && url.host.length <= LONGEST_HOST ? url : undefined;
}

/** A user name before the host, or a look-alike letter in it, makes even a bare address misleading. */
function speaksForItself(label: string, address: string, url: URL) {
  if (label === url.host) return true;
  return label === address && label.startsWith(url.origin) && !url.username && !url.password;
}

/** A link that names its real host. The host is part of the label, so no page break can part them. */
export function link(address: string, label = address, style?: Style): (RichTextLink | RichTextText)[] {
  const url = liveUrl(address);
  const shown = oneLine(visible(label)) || visible(address);
  if (!url) return [literal(label === address || !label ? address : `${label} (${address})`, style)];
  if (shown.length > LONGEST_LABEL) return [literal(`${shown} `, style), ...link(address, url.host, style)];
  const text = speaksForItself(shown, address, url) ? shown : `${shown} (${url.host})`;
  return [{ type: "link", url: url.href, text, ...(style && { style }) }];
}
