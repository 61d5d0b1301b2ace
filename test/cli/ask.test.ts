import { expect, test } from "vitest";
import { describeQuestion } from "../../src/cli/question.ts";
import { itemsOf, machineOf, startProxy } from "../client/machine.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

async function setUp(options?) {
  const bot = await startBot(options);
  const machine = machineOf(bot);
  const person = await bot.tokenOf("U1");
  return {
    bot,
    machine,
    asPerson: (...args) => machine.run(args, { ASKWIRE_TOKEN: person.token }),
    answer: ({ id }, reply) =>
      person.post(`/v1/items/${id}/answer`, { revision: 1, clientKey: "k", ...reply }),
    asking: async (args, env?) => {
      const running = machine.start(["ask", "Deploy?", ...args], env);
      await expect.poll(() => running.output.stderr).toMatch(/itm_/);
      return { ...running, id: /itm_\w+/.exec(running.output.stderr)[0] };
    },
  };
}

test("only a yes exits 0, and only the answer goes to stdout", async () => {
  const { asking, answer } = await setUp();
  const choices = ["--choice", "eu, west", "--choice", "us", "--multiple"];
  for (const [args, reply, code, stdout] of [
    [[], { reply: "approved", note: "go" }, 0, ""],
    [[], { reply: "declined" }, 3, ""],
    [["--task"], { reply: "not-done" }, 3, ""],
    [["--text"], { reply: "answered", note: "two\nlines" }, 0, "two\nlines\n"],
    [choices, { reply: "chose", choices: ["us", "eu, west"] }, 0, "eu, west\nus\n"],
  ]) {
    const ask = await asking(args);
    await answer(ask, reply);
    expect(await ask.done).toMatchObject({ code, stdout });
  }
});

test("an ask that is superseded or expires exits 4", async () => {
  const { bot, asking } = await setUp();
  const superseded = await asking(["--key", "deploy", "--json"]);
  await bot.ask();
  const { code, stdout } = await superseded.done;
  expect([code, JSON.parse(stdout).status]).toEqual([4, "superseded"]);

  const expiring = await asking(["--expires", "30m"]);
  await bot.advance(1801);
  await bot.read(expiring);
  expect(await expiring.done).toMatchObject({ code: 4, stdout: "" });
});

test("Ctrl-C takes the card back, and the command dies of the signal", async () => {
  const { bot, asking } = await setUp();
  const ask = await asking([]);
  ask.child.kill("SIGINT");
  expect(await ask.done).toMatchObject({ signal: "SIGINT", stdout: "" });
  expect(await bot.read(ask)).toMatchObject({ status: "closed" });
});

test("a first post that may have arrived is sent again, but one that cannot connect exits 5", async () => {
  const { bot, machine, asking, answer } = await setUp();
  const proxy = await startProxy(bot, ({ nth }) => nth === 1 && "lose");
  const ask = await asking([], { ASKWIRE_URL: proxy.url });
  await answer(ask, { reply: "approved" });
  expect(await ask.done).toMatchObject({ code: 0 });
  expect(await itemsOf(bot)).toHaveLength(1);

  await bot.stop();
  const { code, stderr } = await machine.run(["ask", "Deploy?"]);
  expect([code, stderr]).toEqual([5, expect.stringMatching(/^askwire: No Askwire server answers/)]);
});

test("wrong usage exits 2, and a refusal 1", async () => {
  const { machine } = await setUp();
  expect(await machine.run(["ask", "Deploy?", "--task", "--text"])).toMatchObject({ code: 2 });
  expect(await machine.run(["ask", "Deploy?", "--multiple"])).toMatchObject({ code: 2 });
  expect(await machine.run(["ask", " "])).toMatchObject({
    code: 1,
    stderr: "askwire: title: must not be blank\n",
  });
});

test("a title or key that reads as --help gives the help, and never a yes", async () => {
  const { machine } = await setUp();
  for (const command of ["ask", "wait"]) {
    const help = { stdout: expect.stringContaining(`Usage: askwire ${command}`), stderr: "" };
    for (const flag of ["--help", "-h"])
      expect(await machine.run([command, flag, "--json"])).toMatchObject({ code: 2, ...help });
    expect(await machine.run(["help", command])).toMatchObject({ code: 0, ...help });
  }
});

test("no text from an agent or a person sends a control character to the terminal", async () => {
  const { bot, machine, asPerson, answer } = await setUp();
  const text = "a\x1b]0;x\x07b\x9b2J\rc\u202Ed";
  const fields = {
    title: text,
    blocks: [{ type: "markdown", text }],
    response: { type: "text", placeholder: text },
  };
  const { body: item } = await bot.agent.post("/v1/items", { key: "odd", ...fields });
  const results = [await asPerson("answer", item.id), await asPerson("list")];
  await answer(item, { reply: "answered", note: text });
  const asJson = await machine.run(["wait", "odd", "--json"]);
  results.push(
    asJson,
    await machine.run(["wait", item.id]),
    await machine.run(["post", "-"], { input: JSON.stringify({ ...APPROVAL, [text]: 1 }) }),
  );

  for (const { stdout, stderr } of results) {
    expect(stdout + stderr).toContain("a\\u001b]0;x");
    expect(stdout + stderr).not.toMatch(/(?![\n\t])[\p{Cc}\u202E]/u);
  }
  expect(JSON.parse(asJson.stdout).answer.note).toBe(text);
});

test("a person answers only the revision that they name, with a form's values typed", async () => {
  const { bot, machine, asPerson } = await setUp();
  const fields = [
    { type: "number", label: "Replicas" },
    { type: "text", label: "a=b" },
    { type: "boolean", label: "Canary", default: true },
  ];
  await bot.agent.post("/v1/items", { ...APPROVAL, title: "Earlier", response: { type: "form", fields } });
  const { body: item } = await bot.agent.post("/v1/items", {
    ...APPROVAL,
    response: { type: "form", fields },
  });
  const words = ["answer", item.id, "--value", "Replicas=3", "--value", "a=b=007"];

  expect(await machine.run(["answer", item.id, "--approve"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/person's token/),
  });
  expect(await asPerson(...words)).toMatchObject({ code: 4, stderr: expect.stringMatching(/revision 2/) });
  expect(await machine.run(["wait", item.id, "--timeout", "0"])).toMatchObject({ code: 6 });
  expect(await asPerson(...words, "--revision", "2")).toMatchObject({ code: 0 });
  expect((await bot.read(item)).answer.values.map(({ value }) => value)).toEqual([3, "007", true]);
});

test("a person reads an item of any inbox by its id, and is told of parts that a newer Askwire wrote", async () => {
  const { bot, asPerson } = await setUp();
  await bot.admin.put("/v1/admin/inboxes/ops", { channel: "C1" });
  const agent = await bot.addAgent({ name: "operator", inboxes: ["ops"] });
  const { body: item } = await agent.post("/v1/items", APPROVAL);
  expect(await asPerson("answer", item.id)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^operator asks[^]*--approve/),
  });
  const newer = { ...item, blocks: [{ type: "map" }], response: { type: "ranking" } };
  expect(describeQuestion(newer).match(/A newer askwire is needed/g)).toHaveLength(2);
});

test("an item is posted from YAML, listed and closed, and a mistake is given with its line", async () => {
  const { machine } = await setUp();
  const yaml = "\uFEFFkey: rotate\r\ntitle: Rotate the certificate\r\nresponse:\r\n  type: task\r\n";
  const env = { ASKWIRE_SESSION: "night" };
  const id = (await machine.run(["post", machine.write("item.yaml", yaml)], env)).stdout.trim();
  expect(await machine.run(["close", "rotate"], env)).toMatchObject({ code: 0 });
  expect((await machine.run(["list", "--session", "night"])).stdout).toBe(
    `${id}\t1\tclosed\ttask\trotate\tRotate the certificate\n`,
  );

  const { code, stderr } = await machine.run(["post", "-"], { input: yaml.replace("task", "tusk") });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^askwire: stdin:4: response.type/)]);
});
