import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { connectRaw } from "./raw-http.js";

const STALL_MS = 20_000;
const QUIET_MS = 150;
const SIGNATURE_SAMPLE = 50;
const BUILD = /build-\d+/;

/** A promise that is given the time at which something happened. */
function moment() {
  const { promise, resolve } = Promise.withResolvers();
  return { promise, mark: () => resolve(performance.now()) };
}

/**
 * Plays agent and person. A cycle counts only once its post was taken, its card was posted, the click on that card's
 * Approve was acknowledged, the same message says Approved and has lost the button, and its webhook has come.
 */
export class Driver {
  #name;
  #server;
  #slack;
  #verifier;
  #byKey = new Map();
  #byTs = new Map();
  #started = 0;
  #webhooks = 0;
  #fault;

  constructor(name, server, slack) {
    this.#name = name;
    this.#server = server;
    this.#slack = slack;
    this.#verifier = new Webhook(server.webhookSecret);
    slack.onPost = (card) => this.#checking(() => this.#onCard(card));
    slack.onUpdate = (card) => this.#checking(() => this.#onUpdate(card));
  }

  #checking(check) {
    try {
      check();
    } catch (error) {
      this.#fault ??= error;
    }
  }

  #onCard(card) {
    const cycle = this.#byKey.get(BUILD.exec(card.blocks)?.[0]);
    if (!cycle || cycle.card) throw new Error(`A message came unasked, or twice: ${card.text}`);
    cycle.card = card;
    this.#byTs.set(card.ts, cycle);
    cycle.posted.mark();
  }

  #onUpdate({ ts, blocks }) {
    const cycle = this.#byTs.get(ts);
    if (!cycle || !blocks.includes("Approved")) return;
    assert(cycle.isClicked && BUILD.exec(blocks)?.[0] === cycle.key, "The wrong card says Approved.");
    assert(!blocks.includes('"text":"Approve"'), "An approved card kept its button.");
    cycle.updated.mark();
  }

  onWebhook(body, head) {
    this.#checking(() => {
      const { type, data } = JSON.parse(body);
      const cycle = this.#byKey.get(data.item.key);
      const isRight =
        type === "item.answered" && data.answer.reply === "approved" && data.answer.by[0].id === "U1";
      if (!isRight || !cycle?.isClicked || cycle.heardOf || data.session !== cycle.session)
        throw new Error(`A webhook is wrong, or came twice: ${body}`);
      cycle.heardOf = data.item.id;
      cycle.heard.mark();
      if (this.#webhooks++ % SIGNATURE_SAMPLE === 0)
        this.#verifier.verify(body, Object.fromEntries(head.split("\r\n").map((line) => line.split(": "))));
    });
    return "{}";
  }

  async #cycle(connection, session, pauseMs) {
    const key = `build-${++this.#started}`;
    const cycle = { key, session, posted: moment(), updated: moment(), heard: moment() };
    this.#byKey.set(key, cycle);
    const headers = `authorization: Bearer ${this.#server.token}\r\ncontent-type: application/json\r\n`;
    const ask = JSON.stringify({
      key,
      session,
      title: `Deploy ${key} to production?`,
      blocks: [{ type: "markdown", text: `All **${this.#started}** tests pass.` }],
      response: { type: "approval" },
    });

    const askedAt = performance.now();
    const taken = await connection.send("POST /v1/items", headers, ask);
    if (taken.status !== 201) throw new Error(`A post got ${taken.status}: ${taken.body}`);
    const postedAt = await cycle.posted.promise;
    const click = this.#slack.click(cycle.card, "Approve");
    if (pauseMs) await sleep(pauseMs);

    cycle.isClicked = true;
    const clickedAt = performance.now();
    const ack = await connection.send("POST /slack/events", click.headers, click.body);
    if (ack.status !== 200) throw new Error(`A click got ${ack.status}: ${ack.body}`);
    const heardAt = await cycle.heard.promise;
    const updatedAt = await cycle.updated.promise;
    assert(cycle.heardOf === JSON.parse(taken.body).id, "A webhook names the wrong item.");

    this.#byKey.delete(key);
    this.#byTs.delete(cycle.card.ts);
    if (pauseMs) await sleep(pauseMs);
    return { toCard: postedAt - askedAt, toAgent: heardAt - clickedAt, toUpdate: updatedAt - clickedAt };
  }

  /** Runs cycles in each lane for so long, finishes those under way, and by default waits until Slack hears no more. */
  async run({ lanes, seconds, pauseMs = 0, untilQuiet = true, onCycle = () => {} }) {
    const connections = Array.from({ length: lanes }, () => connectRaw(this.#server.port));
    const startedAt = performance.now();
    const endAt = startedAt + seconds * 1000;
    let count = 0;
    let watch;
    const stalled = new Promise((_resolve, reject) => {
      watch = setInterval(() => {
        if (this.#fault) reject(this.#fault);
        else if (performance.now() > endAt + STALL_MS) reject(new Error(this.#whatIsMissing()));
      }, 250);
    });
    const lane = async (connection, index) => {
      for (; performance.now() < endAt; count++)
        onCycle(await this.#cycle(connection, `lane-${index}`, pauseMs));
    };
    try {
      await Promise.race([Promise.all(connections.map(lane)), stalled]);
      const perSecond = (count * 1000) / (performance.now() - startedAt);
      if (untilQuiet) await Promise.race([this.#quiet(), stalled]);
      if (this.#fault) throw this.#fault;
      return { count, perSecond };
    } catch (error) {
      throw new Error(`${this.#name}: ${error.message}`, { cause: error });
    } finally {
      clearInterval(watch);
      for (const connection of connections) connection.close();
    }
  }

  async #quiet() {
    for (let calls; calls !== this.#slack.calls; await sleep(QUIET_MS)) calls = this.#slack.calls;
  }

  #whatIsMissing() {
    const stuck = [...this.#byKey.values()];
    const lacks = stuck.map(({ card, heardOf }) => (card ? (heardOf ? "an update" : "a webhook") : "a card"));
    return `${stuck.length} cycles never ended, for lack of ${[...new Set(lacks)].join(" or ")}.`;
  }
}
