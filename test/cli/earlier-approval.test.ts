import { expect, test } from "vitest";
import { stringify } from "yaml";
import { itemsOf, machineOf } from "../client/machine.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

const EXPIRED = { expiresAt: "2027-01-01T00:00:00Z" };
const REFUSED = { inbox: "mistyped" };

/** A machine whose agent has had the key `deploy` approved. */
async function afterApproval() {
  const bot = await startBot();
  const machine = machineOf(bot);
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
  return {
    bot,
    machine,
    item,
    /** Approves a later revision, once a person has had time to read it. */
    approve: async () => {
      const revised = await bot.cardOf(item);
      await bot.advance(10);
      await bot.slack.as("U1").click(revised, "Approve");
      expect((await bot.read(item)).status).toBe("answered");
    },
    spool: async (...asks) => {
      await bot.stop();
      for (const ask of asks)
        await machine.run(["post", "-"], { input: JSON.stringify({ ...APPROVAL, ...ask }) });
      await bot.restart();
    },
    write: (name, fields = {}) =>
      machine.write(`askwire-inbox/${name}.yaml`, stringify({ status: "pending", ...APPROVAL, ...fields })),
    wait: (args = ["deploy"], env?) => machine.run(["wait", ...args, "--timeout", "1s"], env),
  };
}

const noAnswer = (why) => ({ code: 4, stderr: expect.stringMatching(`has no answer here.*${why}`) });

test("a spooled ask that expired does not inherit it, by key or by id, until the key is asked again", async () => {
  const { bot, machine, item, approve, spool, wait } = await afterApproval();
  await spool(EXPIRED);
  expect((await machine.run(["list"])).stderr).toMatch(/expired/);
  expect(await wait()).toMatchObject(noAnswer("expired"));
  expect(await wait([item.id, "--session", "another"])).toMatchObject(noAnswer("expired"));
  expect(await wait(["deploy", "--revision", "1"])).toMatchObject({ code: 0 });

  await bot.ask();
  await approve();
  expect(await wait()).toMatchObject({ code: 0 });
});

test("nor does one that was spooled before the token was rotated", async () => {
  const { bot, spool, wait } = await afterApproval();
  await spool({ title: "Deploy api 5.0?" });
  const { token } = (await bot.admin.post("/v1/admin/agents/deployer/rotate", {})).body;
  expect(await wait(["deploy"], { ASKWIRE_TOKEN: token })).toMatchObject(noAnswer("another token"));
});

test("nor one that was refused after an older file under its key was posted and approved", async () => {
  const { machine, approve, spool, wait } = await afterApproval();
  await spool({ title: "Deploy api 5.0?" }, REFUSED);
  await machine.run(["list"]);
  await approve();
  expect(await wait()).toMatchObject(noAnswer("refused"));
});

test.for([
  ["expired", EXPIRED],
  ["refused", REFUSED],
])("nor a file written by hand that is %s", async ([why, fields]) => {
  const { machine, write, wait } = await afterApproval();
  await machine.run(["ingest", write("by-hand", fields)]);
  expect(await wait()).toMatchObject(noAnswer(why));
});

test("nor one that was spooled under an idempotency key that had been used", async () => {
  const { bot, machine, approve, wait } = await afterApproval();
  const once = { idempotencyKey: "job-42", retrySeconds: 0 };
  await machine.inbox().post(APPROVAL, once);
  await approve();
  await bot.stop();
  await machine.inbox().post({ ...APPROVAL, title: "Deploy api 5.0?" }, once);
  await bot.restart();
  expect(await wait()).toMatchObject(noAnswer("posted before"));
});

test("a refused file that nobody trusted is not posted by a later drain", async () => {
  const { bot, machine, write } = await afterApproval();
  await bot.admin.patch("/v1/admin/inboxes/default", { maxOpen: 1 });
  const { item } = await bot.ask({ key: "in-the-way" });
  expect(await machine.run(["ingest", write("by-hand", { key: "theirs" })])).toMatchObject({ code: 1 });
  await machine.run(["close", item.id]);
  expect(await itemsOf(bot)).toHaveLength(2);
});

test("tomorrow's copy of a file is a new question, and the same file again is said to have been posted", async () => {
  const { bot, machine, approve, write, wait } = await afterApproval();
  write("2027-01-07-nightly");
  await machine.run(["ingest", "."]);
  await approve();
  write("2027-01-08-nightly");
  expect(await wait()).toMatchObject({ code: 6 });

  write("2027-01-08-nightly");
  expect((await machine.run(["list"])).stderr).toContain("was posted before");
  expect(await itemsOf(bot)).toMatchObject([{ revision: 3, status: "open" }]);
});
