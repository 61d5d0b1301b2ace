import type { Screen } from "../screen.ts";
import { showAgent } from "./agent-panel.ts";
import { drawBlocks } from "./blocks.ts";
import { drawComposer } from "./composer.ts";
import { byId, h, sync } from "./dom.ts";
import type { Part } from "./dom.ts";
import { messagePart } from "./messages.ts";
import { showModal } from "./modal.ts";
import { learnNames, nameOf } from "./names.ts";
import { channelLabel, showNavigation } from "./navigation.ts";
import { addressOf, here } from "./place.ts";
import { act } from "./requests.ts";

const PAGE_OF_MESSAGES = 100;

let screens: EventSource | undefined;

function watch(): void {
  const { tab, ...place } = here();
  screens?.close();
  // A browser keeps only six connections to one server, so a hidden tab gives its own back.
  if (document.hidden) return;
  screens = new EventSource(`/sandbox/screen?${new URLSearchParams(place).toString()}`);
  screens.onmessage = ({ data }: MessageEvent<string>) => show(JSON.parse(data));
  screens.onerror = () => (byId("offline").hidden = false);
  if (tab === "home") void act("home");
}

function show(screen: Screen): void {
  const { tab, user } = here();
  byId("offline").hidden = true;
  document.body.dataset.showing = tab || (screen.thread.length > 0 ? "thread" : "channel");
  document.body.dataset.user = user;
  learnNames(screen);
  showNavigation(screen);
  showChannel(screen);
  showThread(screen);
  showHome(screen);
  showModal(screen.modal);
  showAgent(screen.agent);
}

function showChannel({ channels, messages, earlier }: Screen): void {
  const { channel: id, user, count } = here();
  const channel = channels.find((joined) => joined.id === id);
  const name = channel ? channelLabel(channel) : `${nameOf(user)} is not in this conversation`;
  const prompt = `Write as ${nameOf(user)}, or try /askwire`;
  const more = addressOf({ count: String(Number(count) + PAGE_OF_MESSAGES) });
  const top: Part = earlier
    ? [more, () => h("a.earlier", { href: more }, "Show earlier messages")]
    : ["welcome", drawWelcome];
  byId("channel-name").textContent = name;
  sync(byId("messages"), [top, ...messages.map((message) => messagePart(message, false))]);
  sync(byId("channel-composer"), channel ? [[prompt, () => drawComposer(prompt, false)]] : []);
}

function drawWelcome(): HTMLElement {
  return h(
    "div.welcome",
    {},
    h("h2", {}, "This is where agents ask"),
    h(
      "p",
      {},
      "Post a sample from the Agent panel, or run the curl from your terminal. Then answer the card as anyone on the team.",
    ),
  );
}

function showThread({ thread }: Screen): void {
  sync(
    byId("replies"),
    thread.map((message) => messagePart(message, true)),
  );
  sync(byId("thread-composer"), [[here().thread, () => drawComposer("Reply…", true)]]);
}

function showHome({ home }: Screen): void {
  const draw = () =>
    home
      ? drawBlocks(home.surface.blocks, { address: { on: "home" }, entered: home.entered })
      : h("p.hint", {}, "The app has not published a Home for you yet.");
  sync(byId("home-blocks"), [[[here().user, home?.surface], draw]]);
}

byId("close-thread").onclick = () => (location.hash = addressOf({ thread: "" }));
addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll<HTMLDetailsElement>(".multi[open]")) {
    menu.open = target instanceof Node && menu.contains(target);
  }
});
addEventListener("hashchange", watch);
document.addEventListener("visibilitychange", watch);
watch();
