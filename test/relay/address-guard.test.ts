import { expect, test } from "vitest";
import { AddressGuard } from "../../src/relay/address-guard.ts";
import { startBot } from "../support/bot.ts";
import { approved, problem } from "../support/moves.ts";
import { startReceiver } from "../support/receiver.ts";

// `allows` only does arithmetic on an address. It opens no connection.

test.each([
  ["0.0.0.0", "unspecified"],
  ["127.8.9.10", "loopback"],
  ["10.0.0.1", "private"],
  ["172.31.255.255", "private"],
  ["192.168.0.1", "private"],
  ["100.64.0.1", "carrier-grade NAT"],
  ["169.254.0.1", "link-local"],
  ["192.0.0.1", "for protocols"],
  ["198.18.0.1", "for benchmarks"],
  ["224.0.0.1", "multicast"],
  ["255.255.255.255", "broadcast"],
  ["::", "unspecified"],
  ["::1", "loopback"],
  ["fe80::1%eth0", "link-local"],
  ["fd00::1", "unique local"],
  ["fec0::1", "site-local"],
  ["::ffff:10.0.0.1", "private, mapped"],
  ["::a00:1", "private, embedded"],
  ["64:ff9b::a00:1", "private, behind NAT64"],
  ["2002:a00:1::1", "private, behind 6to4"],
  ["2001::1", "Teredo"],
])("%s is refused: it is %s", (address) => {
  expect(new AddressGuard([]).allows(address)).toBe(false);
});

test.each(["172.32.0.1", "100.128.0.1", "11.0.0.1", "::ffff:11.0.0.1", "2a00::1"])(
  "%s is public",
  (address) => {
    expect(new AddressGuard([]).allows(address)).toBe(true);
  },
);

test("an allowed range lets in its own addresses and no neighbours", () => {
  const guard = new AddressGuard(["10.1.0.0/16", "fd00:1::/32"]);
  const addresses = ["10.1.2.3", "::ffff:10.1.2.3", "fd00:1::5", "10.2.0.1", "fd00:2::5", "127.0.0.1"];
  expect(addresses.filter((address) => guard.allows(address))).toEqual(addresses.slice(0, 3));
});

const NOTHING_ALLOWED = { settings: { webhookAllow: [] }, rules: { retrySeconds: 0 } };

test("a loopback webhook is refused when it is set, however it is spelt", async () => {
  const bot = await startBot(NOTHING_ALLOWED);
  const { url } = await startReceiver();
  const refused = problem(400, "webhook_refused", /ASKWIRE_WEBHOOK_ALLOW/);
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
    const webhookUrl = url.replace("127.0.0.1", host);
    expect(await bot.agent.put("/v1/sessions/default", { webhookUrl })).toMatchObject(refused);
    expect(await bot.admin.post("/v1/admin/agents", { name: "new", webhookUrl })).toMatchObject(refused);
    expect(await bot.admin.patch("/v1/admin/agents/deployer", { webhookUrl })).toMatchObject(refused);
  }
});

test.each(["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])(
  "a stored webhook at %s is refused again when its socket connects, and the answer is undone",
  async (host) => {
    const bot = await startBot(NOTHING_ALLOWED);
    const receiver = await startReceiver();
    await bot.sql`update agents set webhook_url = ${receiver.url.replace("127.0.0.1", host)}`;
    const { card } = await approved(bot);
    await bot.shows(card, /Open again.*not public/);
    expect(receiver.received).toEqual([]);
  },
);

test("a name that resolves into an allowed range is reached", async () => {
  const receiver = await startReceiver();
  await approved(await startBot({ agent: { webhookUrl: receiver.url.replace("127.0.0.1", "localhost") } }));
  expect((await receiver.request()).body.type).toBe("item.answered");
});

test("a failed TLS handshake sent nothing, so the answer is undone", async () => {
  const { url } = await startReceiver();
  const bot = await startBot({
    rules: { retrySeconds: 0 },
    agent: { webhookUrl: url.replace("http", "https") },
  });
  await bot.shows((await approved(bot)).card, /Open again/);
});
