import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { Drawing } from "../../blocks/card.ts";
import { type Listed, type Lists, renderChannelList, renderHome, UNKNOWN_LISTS } from "../../blocks/home.ts";
import type { PeopleService } from "../inbox/for-people.ts";
import type { InboxRecord, ItemSituation } from "../store/records.ts";
import { isInboxOf } from "./conversations.ts";
import { failureOf } from "./failures.ts";
import type { Installation } from "./installation.ts";
import type { Message } from "./messages.ts";
import { viewOf } from "./view.ts";

/** Slack does not say when someone leaves their Home tab. */
const LIKELY_OPEN_MS = 15 * 60_000;

/** One person's inbox, across agents and channels. */
export class Home {
  readonly #web: WebClient;
  readonly #people: PeopleService;
  readonly #installation: () => Promise<Installation>;
  /** The latest drawing begun for each person who has been on their Home tab lately. */
  readonly #drawings = new LRUCache<string, Promise<unknown>>({ max: 5000, ttl: LIKELY_OPEN_MS });

  constructor(web: WebClient, people: PeopleService, installation: () => Promise<Installation>) {
    this.#web = web;
    this.#people = people;
    this.#installation = installation;
  }

  /** Draws the tab if it is, or may well be, open. Drawings take turns, so an older one cannot land last. */
  async refresh(userId: string, isOpen = false) {
    const ahead = this.#drawings.get(userId);
    if (!ahead && !isOpen) return;
    const publish = (lists: Lists, drawing?: Drawing) =>
      this.#web.views.publish({ user_id: userId, view: renderHome(lists, Date.now(), drawing) }).then(
        () => true,
        (error: unknown) => {
          if (failureOf(error)?.kind === "content") return false;
          throw error;
        },
      );
    const draw = () => showSimplestNeeded(this.#lists(userId), publish);
    const drawing = ahead ? ahead.then(draw, draw) : draw();
    this.#drawings.set(userId, drawing);
    await drawing;
  }

  /** What waits in one conversation. `send` says whether Slack took the message. */
  sendList(userId: string, channel: string, send: (message: Message) => Promise<boolean>) {
    return showSimplestNeeded(this.#lists(userId, isInboxOf(channel, userId)), (lists, drawing) =>
      send(renderChannelList(lists, Date.now(), drawing)),
    );
  }

  async #lists(userId: string, among?: (inbox: InboxRecord) => boolean): Promise<Lists> {
    const [{ url }, lists] = await Promise.all([this.#installation(), this.#people.overview(userId, among)]);
    const listed = (situation: ItemSituation): Listed => {
      const { channel, ts } = situation.card;
      const link =
        url && channel && ts ? new URL(`archives/${channel}/p${ts.replace(".", "")}`, url).href : undefined;
      return { view: viewOf(situation), channel: channel ?? situation.inbox.rules.channel, link };
    };
    return { ...lists, waiting: lists.waiting.map(listed), settled: lists.settled.map(listed) };
  }
}

/** Something is always shown: Slack keeps the last Home, which may list a conversation that the person has left. */
async function showSimplestNeeded(
  finding: Promise<Lists>,
  show: (lists: Lists, drawing?: Drawing) => Promise<boolean>,
) {
  const lists = await finding.catch(async (error: unknown) => {
    await show(UNKNOWN_LISTS);
    throw error;
  });
  if ((await show(lists)) || (await show(lists, { detail: "plain" }))) return;
  await show(UNKNOWN_LISTS);
  throw new Error("Slack refused every drawing of a list");
}
