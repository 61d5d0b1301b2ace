import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { ImpossibleAction } from "../block-kit/controls.ts";
import { parsedIfJson } from "../parsed-if-json.ts";
import type { SampleAsk, Screen } from "../screen.ts";
import { SAMPLES } from "./samples.ts";
import type { Sample } from "./samples.ts";

/** Its own session, so that it never takes an answer meant for the user's agent. */
const SESSION = "samples";
const RECONNECT_MS = 1000;

const posted = z.object({ id: z.string() });
const problem = z.object({ detail: z.string() });
const mailbox = z.object({
  deliveries: z.array(
    z.looseObject({
      id: z.string(),
      type: z.string(),
      data: z.looseObject({ text: z.string(), item: z.looseObject({ key: z.string() }).optional() }),
    }),
  ),
});

export interface BotAccess {
  url: string;
  token: string;
}

type Posted = SampleAsk & { request: Sample["item"]; id: string };

/** Plays an agent for the page, over the bot's public HTTP API alone. */
export class SampleAgent {
  readonly #bot: BotAccess;
  readonly #changed: () => void;
  readonly #asks = new Map<string, Posted>();
  readonly #stopping = new AbortController();
  #listening: Promise<void> | undefined;
  #trouble: string | undefined;
  #serial = 0;

  constructor(bot: BotAccess, changed: () => void) {
    this.#bot = bot;
    this.#changed = changed;
  }

  get panel(): Screen["agent"] {
    const samples = Object.entries(SAMPLES).map(([name, { label, hint }]) => ({ name, label, hint }));
    return { samples, asks: [...this.#asks.values()].reverse(), trouble: this.#trouble };
  }

  async ask(name: string): Promise<void> {
    const sample = Object.hasOwn(SAMPLES, name) ? SAMPLES[name] : undefined;
    if (!sample) throw new ImpossibleAction(`The samples are ${Object.keys(SAMPLES).join(", ")}.`);
    await this.#post(`${name}-${++this.#serial}`, sample.item, []);
    this.#listening ??= this.#listen();
  }

  async revise(key: string): Promise<void> {
    const { request, deliveries } = this.#find(key);
    const update = {
      type: "markdown",
      text: `**Update:** checked again at ${new Date().toTimeString().slice(0, 8)}.`,
    };
    const original = SAMPLES[key.replace(/-\d+$/, "")]?.item.blocks ?? [];
    await this.#post(key, { ...request, blocks: [update, ...original] }, deliveries);
  }

  async takeBack(key: string): Promise<void> {
    const ask = this.#find(key);
    await this.#call(`items/${ask.id}/close`, { reason: "No longer needed." });
    ask.state = "closed";
    this.#changed();
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#listening;
  }

  #find(key: string): Posted {
    const ask = this.#asks.get(key);
    if (ask) return ask;
    throw new ImpossibleAction(`There is no sample ask ${key}.`);
  }

  async #post(key: string, item: Sample["item"], deliveries: Posted["deliveries"]): Promise<void> {
    const request = { key, session: SESSION, ...item };
    const { id } = posted.parse(await this.#call("items", request));
    this.#asks.set(key, { key, id, title: item.title, request, state: "waiting", deliveries });
    this.#changed();
  }

  async #listen(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        await this.#readMailbox();
      } catch (error) {
        this.#trouble = `The agent cannot read its mailbox: ${String(error)}`;
        this.#changed();
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  async #readMailbox(): Promise<void> {
    const wait = this.#trouble ? 0 : 50;
    const { deliveries } = mailbox.parse(await this.#call(`deliveries?session=${SESSION}&wait=${wait}`));
    this.#trouble = undefined;
    for (const delivery of deliveries) {
      const ask = this.#asks.get(delivery.data.item?.key ?? "");
      if (ask && !ask.deliveries.some(({ id }) => id === delivery.id)) {
        ask.deliveries.push(delivery);
        if (delivery.type !== "item.commented") ask.state = "settled";
      }
      await this.#call(`deliveries/${delivery.id}/ack`, {});
    }
    this.#changed();
  }

  async #call(path: string, body?: object): Promise<unknown> {
    const response = await fetch(`${this.#bot.url}/v1/${path}`, {
      headers: {
        authorization: `Bearer ${this.#bot.token}`,
        ...(body && { "content-type": "application/json" }),
      },
      signal: this.#stopping.signal,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const answer = parsedIfJson(await response.text());
    if (response.ok) return answer;
    throw new ImpossibleAction(
      problem.safeParse(answer).data?.detail ?? `Askwire answered ${response.status}.`,
    );
  }
}
