import type { Screen } from "../screen.ts";
import { byId, h, sync } from "./dom.ts";
import type { Part } from "./dom.ts";
import { drawAvatar } from "./messages.ts";
import { addressOf, here } from "./place.ts";
import type { Place } from "./place.ts";

const STANDING = { member: "", guest: "guest", outsider: "Slack Connect", deactivated: "deactivated" };

export function channelLabel({ name, kind }: Screen["channels"][number]): string {
  return { public: `# ${name}`, private: `🔒 ${name}`, dm: "Direct messages" }[kind];
}

export function showNavigation({ channels, users }: Screen): void {
  const place = here();
  const link = (label: string, to: Partial<Place>, current: boolean, className = ""): Part => {
    const properties = {
      href: addressOf({ thread: "", ...to }),
      className,
      ariaCurrent: current ? "page" : undefined,
    };
    return [properties, () => h("a", properties, label)];
  };
  sync(byId("places"), [
    ...channels.map((channel) =>
      link(
        channelLabel(channel),
        { channel: channel.id, tab: "" },
        !place.tab && place.channel === channel.id,
      ),
    ),
    ...(channels.some(({ kind }) => kind === "dm")
      ? [link("App Home", { tab: "home" }, place.tab === "home")]
      : []),
    link("Agent", { tab: "agent" }, place.tab === "agent", "to-agent"),
  ]);

  const people = users.flatMap(({ id, name, kind }): Part[] => {
    if (kind === "bot") return [];
    const channel = place.channel.startsWith("D") ? { channel: "C1", thread: "" } : {};
    const href = addressOf({ user: id, ...channel, ...(kind === "outsider" && { tab: "" }) });
    const properties = {
      href,
      ariaLabel: `Act as ${name}`,
      title: name,
      ariaCurrent: id === place.user ? "true" : undefined,
    };
    const standing = STANDING[kind] !== name.toLowerCase() && h("small", {}, STANDING[kind]);
    return [[properties, () => h("a", properties, drawAvatar(id), h("span.name", {}, name), standing)]];
  });
  sync(byId("people"), people);
}
