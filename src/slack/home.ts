import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { type Listed, renderChannelList, renderHome } from "../../blocks/home.ts";
import type { PeopleService } from "../inbox/for-people.ts";
import type { InboxRecord, ItemSituation } from "../store/records.ts";
import type { Installation } from "./installation.ts";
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
    const draw = async () => {
      const view = renderHome(await this.#lists(userId), Date.now());
      await this.#web.views.publish({ user_id: userId, view });
    };
    const drawing = ahead ? ahead.then(draw, draw) : draw();
    this.#drawings.set(userId, drawing);
    await drawing;
  }

  async listFor(userId: string, channel: string) {
    const isHere = ({ rules }: InboxRecord) =>
      rules.channel === channel || (rules.channel === userId && channel.startsWith("D"));
    return renderChannelList(await this.#lists(userId, isHere), Date.now());
  }

  async #lists(userId: string, among?: (inbox: InboxRecord) => boolean) {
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
