import { expect, test } from "vitest";
import { AskwireError, Unreachable, verifyWebhook } from "../../src/client/index.ts";
import { clientSettings } from "../../src/client/settings.ts";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { startReceiver } from "../support/receiver.ts";
import { gate, itemsOf, machineOf, startProxy } from "./machine.ts";

/** Starts an ask, and gives it once its card is up. */
async function asking(bot, inbox, item = APPROVAL, options = {}) {
  const posted = gate();
  const outcome = inbox.ask(item, { ...options, onPosted: posted.open });
  outcome.catch(() => {});
  const onServer = await posted.opened;
  return { outcome, item: onServer, card: await bot.cardOf(onServer) };
}

test("an ask rides out a restart and gives a form's values by label", async () => {
  const bot = await startBot({ mode: "http" });
  const fields = [
    { type: "number", label: "Replicas", required: true },
    { type: "boolean", label: "Canary" },
  ];
  const noticed = gate();
  const form = { title: "Scale?", response: { type: "form", fields } };
  const { outcome, card } = await asking(bot, machineOf(bot).inbox(), form, { onRetry: noticed.open });

  await bot.stop();
  expect(await noticed.opened).toBeInstanceOf(Unreachable);
  await bot.restart();
  await bot.slack.as("U1").open(card, "Fill in");
  await bot.slack.as("U1").submit({ Replicas: 3 });

  expect(await outcome).toMatchObject({
    status: "answered",
    answer: { fields: { Replicas: 3, Canary: false } },
  });
  expect(await bot.mail()).toEqual([]);
});

test("a post whose reply was lost is not asked again after it has been answered", async () => {
  const bot = await startBot();
  const answered = gate();
  const proxy = await startProxy(bot, ({ nth }) => (nth === 1 ? "lose" : answered.opened));
  const outcome = machineOf(bot).inbox({ url: proxy.url }).ask(APPROVAL);

  await expect.poll(() => itemsOf(bot)).toHaveLength(1);
  await bot.slack.as("U1").click(await bot.cardOf((await itemsOf(bot))[0]), "Decline");
  answered.open();

  expect(await outcome).toMatchObject({ answer: { reply: "declined" }, item: { revision: 1 } });
});

test("an idempotency key holds across restarts for an item without a key", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const { key: _key, ...keyless } = APPROVAL;
  const { item } = await machine.inbox().post(keyless, { idempotencyKey: "job-42" });
  await bot.slack.as("U1").click(await bot.cardOf(item), "Approve");
  expect(await machine.inbox().ask(keyless, { idempotencyKey: "job-42" })).toMatchObject({
    status: "answered",
  });

  for (const idempotencyKey of ["job-43", "job-43", "job-44"])
    await machine.inbox().notify("Done", { idempotencyKey });
  expect(await itemsOf(bot)).toHaveLength(3);
});

test("a wait never takes the answer of a later revision, and leaves it in the mailbox", async () => {
  const bot = await startBot();
  const inbox = machineOf(bot).inbox();
  const { item: first } = await inbox.post(APPROVAL);
  await inbox.post({ ...APPROVAL, title: "Deploy 4.3?" });
  const person = await bot.tokenOf("U1");
  await person.post(`/v1/items/${first.id}/answer`, { revision: 2, clientKey: "k", reply: "approved" });

  const outcome = await inbox.wait(first);
  expect(outcome.status).toBe("superseded");
  expect(JSON.stringify(outcome)).not.toContain("approved");
  expect(await bot.mail()).toHaveLength(1);
});

test("an abort takes the card back, even while the post is still on its way", async () => {
  const bot = await startBot();
  const stop = new AbortController();
  const proxy = await startProxy(bot, ({ nth }) => nth === 1 && stop.abort(new Error("enough")));
  const outcome = machineOf(bot).inbox({ url: proxy.url }).ask(APPROVAL, { signal: stop.signal });

  await expect(outcome).rejects.toThrow("enough");
  expect(await itemsOf(bot)).toMatchObject([{ status: "closed" }]);
});

test("an abort that loses to an answer still throws, and the thread is told", async () => {
  const bot = await startBot();
  const stop = new AbortController();
  const proxy = await startProxy(bot, ({ url }) => (/wait=[1-9]/.test(url) ? gate().opened : undefined));
  const { outcome, card } = await asking(bot, machineOf(bot).inbox({ url: proxy.url }), APPROVAL, {
    signal: stop.signal,
  });
  await bot.slack.as("U1").click(card, "Approve");
  stop.abort(new Error("enough"));

  await expect(outcome).rejects.toThrow("enough");
  expect((await itemsOf(bot))[0].comments[0].text).toMatch(/has not acted/);
  expect(await bot.mail()).toEqual([]);
});

test("an abort leaves alone a revision that someone else has posted", async () => {
  const bot = await startBot();
  const stop = new AbortController();
  const proxy = await startProxy(bot, ({ url }) => (/wait=[1-9]/.test(url) ? gate().opened : undefined));
  const { outcome } = await asking(bot, machineOf(bot).inbox({ url: proxy.url }), APPROVAL, {
    signal: stop.signal,
  });
  await bot.ask({ title: "Deploy 4.3?" });
  stop.abort();

  await expect(outcome).rejects.toThrow(/aborted/);
  expect(await itemsOf(bot)).toMatchObject([{ status: "open", revision: 2 }]);
});

test("a refusal, an outage and a server that is not Askwire are told apart", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const refused = await machine
    .inbox()
    .post({ ...APPROVAL, title: " " })
    .catch((error) => error);
  expect(refused).toBeInstanceOf(AskwireError);
  expect(refused).toMatchObject({ code: "invalid_request", status: 400, errors: [{ path: "title" }] });

  const through = async (status) =>
    machine.inbox({ url: (await startProxy(bot, () => status)).url }).ask(APPROVAL, { retrySeconds: 0 });
  await expect(through(200)).rejects.toMatchObject({ code: "not_askwire" });
  await expect(through(302)).rejects.toMatchObject({ code: "not_askwire" });
  await expect(through(502)).rejects.toMatchObject({ name: "Unreachable", mayHaveArrived: true });
  await bot.stop();
  const fresh = machine.inbox({ url: bot.url });
  await fresh.list({ retrySeconds: 0 }).catch(() => {});
  await expect(fresh.ask(APPROVAL, { retrySeconds: 0 })).rejects.toMatchObject({ mayHaveArrived: false });
});

test("a comment whose reply was lost is not sent twice", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const proxy = await startProxy(bot, ({ nth }) => nth === 1 && "lose");
  await expect(machineOf(bot).inbox({ url: proxy.url }).comment(item.id, "Hello")).rejects.toThrow(
    Unreachable,
  );
  expect((await bot.read(item)).comments).toHaveLength(1);
});

test("a wait with a limit ends as open, and names with odd characters reach their routes", async () => {
  const bot = await startBot();
  const { api } = machineOf(bot);
  const session = "a/b?c=d #é%";
  const item = await api.post({ ...APPROVAL, session });
  expect(await api.waitForOutcome(item.id, 1, { seconds: 0.3 })).toMatchObject({ status: "open" });
  expect((await api.items({ session })).items).toMatchObject([{ id: item.id }]);
  expect(await api.updateSession(session, { label: "Odd" })).toMatchObject({ name: session, label: "Odd" });
  await api.endSession(session);
  expect((await api.sessions()).sessions).toMatchObject([{ name: session, state: "ended" }]);
  expect(await api.upload(Buffer.from("GIF89a......"))).toEqual({ fileId: expect.stringMatching(/^fil_/) });
});

test("the mailbox acknowledges a delivery once it is handled, and brings back one that threw", async () => {
  const bot = await startBot();
  const inbox = machineOf(bot).inbox();
  const { card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Approve");

  const failing = async () => {
    for await (const { type } of inbox.deliveries()) throw new Error(type);
  };
  await expect(failing()).rejects.toThrow("item.answered");
  expect(await bot.mail()).toHaveLength(1);

  const stop = new AbortController();
  for await (const { type } of inbox.deliveries({ signal: stop.signal })) stop.abort(type);
  expect(stop.signal.reason).toBe("item.answered");
  expect(await bot.mail()).toEqual([]);
});

test("a webhook is verified, and a changed or parsed body is not", async () => {
  const receiver = await startReceiver();
  const bot = await startBot({ agent: { webhookUrl: receiver.url } });
  const { card } = await bot.ask();
  expect(textOf(card)).toContain("Deploy");
  await bot.slack.as("U1").click(card, "Decline");
  const { raw, headers, body } = await receiver.request();
  const secret = bot.agent.webhookSecret;

  expect(verifyWebhook(secret, Buffer.from(raw), headers)).toEqual(body);
  expect(verifyWebhook(secret, raw, new Headers(headers))).toEqual(body);
  expect(() => verifyWebhook(secret, raw.replace("declined", "approved"), headers)).toThrow(/signature/);
  expect(() => verifyWebhook(secret, body, headers)).toThrow(/as it arrived/);
});

test("a wrong setting is named, and its value is not repeated", () => {
  expect(() => clientSettings({})).toThrow(/ASKWIRE_TOKEN is not set/);
  expect(() => clientSettings({ ASKWIRE_TOKEN: '"awa_x"' })).toThrow(
    /^ASKWIRE_TOKEN holds a character(?!.*awa_x)/,
  );
  expect(() => clientSettings({ ASKWIRE_TOKEN: "t", ASKWIRE_URL: "localhost:8787" })).toThrow(/ASKWIRE_URL/);
  expect(
    clientSettings({ ASKWIRE_TOKEN: "t\r\n", ASKWIRE_URL: "https://example.com/askwire/" }),
  ).toMatchObject({
    token: "t",
    url: "https://example.com/askwire",
  });
});
