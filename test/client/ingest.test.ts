import fs from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Api, httpTransport } from "../../src/client/index.ts";
import { ingest, ingestFile } from "../../src/client/ingest.ts";
import { textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { EVENT, event, gate, itemsOf, machineOf, read, startProxy, titlesOf } from "./machine.ts";

const run = async ({ api, settings, repo }, options?) => (await ingest(api, settings, [repo], options)).files;

test("an event becomes a notice with all its fields as typed, and only its own status changes", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const path = machine.write("state-hub-inbox/2027-01-01-index.yaml", EVENT);
  fs.chmodSync(path, 0o664);

  expect(await run(machine)).toMatchObject([{ outcome: "posted", marked: true }]);
  const [item] = await itemsOf(bot);
  expect(item).toMatchObject({ title: "Index rebuilt", response: { type: "none" } });
  const shown = textOf(await bot.cardOf(item));
  for (const part of [
    "type: progress_event",
    "status: pending",
    "version: 1.10",
    "create",
    "recorded_at: 2027-01-01",
  ]) {
    expect(shown).toContain(part);
  }
  expect(read(path)).toBe(EVENT.replace("\nstatus: pending", "\nstatus: ingested"));
  expect(fs.statSync(path).mode & 0o777).toBe(0o664);
  expect(await run(machine)).toEqual([]);
});

test("the same event, however it was saved and whichever agent has the clone, makes one card", async () => {
  const bot = await startBot();
  const first = machineOf(bot);
  const original = event("Café index rebuilt");
  first.write("state-hub-inbox/index.yaml", original);
  await run(first);

  const other = await bot.addAgent({ name: "other" });
  const clone = machineOf(bot, other);
  const forms = {
    "crlf.yaml": original.replaceAll("\n", "\r\n"),
    "bom.yaml": `\uFEFF${original}`,
    "bom-first.yaml": `\uFEFFstatus: pending\n${original.replace(/^status.*\n/m, "")}`,
    "short.yml": `---\n${original.trimEnd()}`,
    "QUOTED.YAML": original
      .replace("2027-01-01", '"2027-01-01"')
      .replace("\nstatus: pending", "\nstatus: 'Pending'"),
    "comments.yaml": original
      .replace('rebuilt"', 'rebuilt" #quoted\n#1 on a line of its own')
      .replace("1.10", "1.10 # spaced")
      .replace("# until", "#until"),
    "decomposed.yaml": original.normalize("NFD"),
  };
  for (const [name, text] of Object.entries(forms)) clone.write(`state-hub-inbox/${name}`, text);

  expect((await run(clone)).map(({ outcome }) => outcome)).toEqual(Array(7).fill("already-posted"));
  expect(await itemsOf(bot, other)).toEqual([]);
  for (const [name, text] of Object.entries(forms)) {
    expect(read(join(clone.repo, "state-hub-inbox", name))).toBe(
      text.replace(/^(\uFEFF?status: '?)pending/im, "$1ingested"),
    );
  }
});

test("a broken file is named with its line and left as it is, and the rest are posted", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const laughs = Array.from(
    { length: 12 },
    (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join()}]`,
  );
  const item = "status: pending\nkey: a\ntitle: A\nresponse:\n  type: task\n";
  const broken = {
    syntax: ["type: decision\nstatus: pending\nsummary: a: b\n", /not valid YAML/, 3],
    twice: ["type: decision\nstatus: pending\nstatus: ingested\n", /unique/, 3],
    several: [
      "type: decision\nstatus: ingested\n---\ntype: decision\nstatus: pending\n",
      /several documents/,
      3,
    ],
    typo: ["type: decision\nstatus: pendng\n", /status: must be pending/, 2],
    kind: ["status: pending\ntype: constructor\n", /type: must be one of/, 2],
    fenced: [`\`\`\`yaml\n${EVENT}\`\`\`\n`, /code fence/, 1],
    returns: [EVENT.replaceAll("\n", "\r"), /carriage return/, 1],
    pasted: [EVENT.replace("summary: ", "summary:\u00A0"), /no-break space/, 3],
    cut: ["type: decision\nstatus: pending\nsummary: Merged PR #41\n", /cut off at its #/, 3],
    channel: ["type: decision\nstatus: pending\ndetail:\n  told: #_ops\n", /cut off at its #/, 4],
    empty: ["", /is empty/, 1],
    field: [item.replace("task", "tusk"), /response.type/, 5],
    refusedByServer: [`${item}notify: [S1]\n`, /mayNotify/, 6],
    bomb: [`type: decision\nstatus: pending\nl0: &l0 x\n${laughs.join("\n")}`, /alias/],
    wide: [
      `type: decision\nstatus: pending\na: &a ${"x".repeat(50_000)}\nb: [${Array(50).fill("*a").join()}]`,
      /expand/,
    ],
    loop: ["type: decision\nstatus: pending\na: &a [*a]\n", /nests/],
    flood: [`type: decision\nstatus: pending\na: ${"[".repeat(500_000)}`, /more values/],
    long: [`type: decision\nstatus: pending\na: ${"x".repeat(70_000)}`, /longer than/],
    huge: ["#".repeat(2 ** 20 + 1), /over the limit/],
    utf16: [Buffer.from(`\uFEFF${EVENT}`, "utf16le"), /UTF-8/],
  };
  for (const [name, [text]] of Object.entries(broken)) machine.write(`state-hub-inbox/${name}.yaml`, text);
  machine.write("state-hub-inbox/zz-good.yaml", event("Good"));

  const results = new Map((await run(machine)).map((result) => [basename(result.path, ".yaml"), result]));
  for (const [name, [text, why, line]] of Object.entries(broken)) {
    const result = results.get(name);
    expect(result, name).toMatchObject({ outcome: "refused", detail: expect.stringMatching(why), line });
    expect(fs.readFileSync(result.path).equals(Buffer.from(text)), name).toBe(true);
  }
  expect(await titlesOf(bot)).toEqual(["Good"]);
});

test("a comment needs no space after a number or a keyword, which it cannot be part of", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const fields = "key: a\ntitle: A\nexpiresInSeconds: 600 #10 min\nresponse:\n  type: approval #yes or no\n";
  machine.write("askwire-inbox/a.yaml", `status: pending\n${fields}`);
  expect(await run(machine)).toMatchObject([{ outcome: "posted" }]);
});

test("a long event is shown whole, and a credential is masked before the title is cut", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const secret = "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Jd5Fs0Gy7Ua2E";
  const rows = Array.from({ length: 900 }, (_, n) => `row${n}: value ${n} 😀`).join("\n");
  machine.write(
    "state-hub-inbox/a.yaml",
    `${event(`${"word ".repeat(28)}ghp_${secret} and so on and on`)}${rows}`,
  );
  await run(machine);

  const [item] = await itemsOf(bot);
  expect(Array.from(item.title)).toHaveLength(160);
  expect(item.blocks.map(({ text }) => text).join("")).toContain(rows);
  expect(JSON.stringify(item)).not.toContain(secret.slice(0, 10));
});

test("links that lead out of the folder are not followed", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const outside = machine.write("../outside/a.yaml", event("Outside"));
  machine.write("state-hub-inbox/real.yaml", event("Inside"));
  fs.symlinkSync(outside, join(machine.repo, "state-hub-inbox/out.yaml"));
  fs.symlinkSync("real.yaml", join(machine.repo, "state-hub-inbox/in.yaml"));
  fs.symlinkSync("../outside", join(machine.repo, "askwire-inbox"));

  const refused = { outcome: "refused", detail: expect.stringMatching(/link/) };
  expect(await run(machine)).toMatchObject([refused, refused, { outcome: "posted" }]);
  const settings = { ...machine.settings, spoolDir: undefined };
  expect(await ingestFile(machine.api, settings, join(machine.repo, "askwire-inbox/a.yaml"))).toMatchObject(
    refused,
  );
  expect(await ingestFile(machine.api, settings, outside)).toMatchObject({
    detail: expect.stringMatching(/not in a folder/),
  });
  expect(await titlesOf(bot)).toEqual(["Inside"]);
  expect(read(outside)).toBe(event("Outside"));
});

test("a file that is edited while it is being posted keeps the edit", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const path = machine.write("state-hub-inbox/a.yaml", EVENT);
  const proxy = await startProxy(bot, () => fs.writeFileSync(path, event("Edited")));
  const api = new Api(httpTransport({ ...machine.settings, url: proxy.url }));

  expect(await ingestFile(api, machine.settings, path)).toMatchObject({ outcome: "posted", marked: false });
  expect(read(path)).toBe(event("Edited"));
});

test("a rate limit paces the files, in order, and fails none", async () => {
  const bot = await startBot({ rules: { postsPerMinute: 60 } });
  const machine = machineOf(bot);
  const titles = Array.from({ length: 62 }, (_, n) => `Event ${n}`);
  titles.forEach((title, n) => machine.write(`state-hub-inbox/${n}.yaml`, event(title)));

  await run(machine, { retrySeconds: 0 });
  expect(await titlesOf(bot)).toEqual(titles);
});

test("a backlog's notices go many at once, but never two revisions of one key", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  for (let n = 0; n < 110; n += 1) {
    const key = n % 20 === 19 ? "build" : `notice-${n}`;
    machine.write(
      `askwire-inbox/${n}.yaml`,
      `status: pending\nkey: ${key}\ntitle: Step ${n}\nresponse: {type: none}\n`,
    );
  }
  // Nothing is answered until the whole first group is here: all before the second revision of "build".
  const together = gate();
  let sent;
  const proxy = await startProxy(bot, ({ nth }) => {
    if (nth === 39)
      setImmediate(() => {
        sent = proxy.seen.length;
        together.open();
      });
    return together.opened;
  });
  await run({ ...machine, api: new Api(httpTransport({ ...machine.settings, url: proxy.url })) });

  expect(sent).toBe(39);
  const items = await itemsOf(bot);
  expect(items).toHaveLength(106);
  expect(items.find(({ key }) => key === "build")).toMatchObject({ revision: 5, title: "Step 99" });
});

/** Leaves this many asks under different keys, named in the order of asking. */
function writeAsks(machine, count) {
  const titles = Array.from({ length: count }, (_, n) => `Ask ${n}`);
  for (const [n, title] of titles.entries())
    machine.write(
      `askwire-inbox/${n}.yaml`,
      `status: pending\nkey: k${n}\ntitle: ${title}\nresponse: {type: approval}\n`,
    );
  return titles;
}

/** How many posts were under way as each was sent. */
function watchPosts({ api }) {
  const post = api.post.bind(api);
  const atOnce = [];
  let underWay = 0;
  api.post = (...given) => {
    atOnce.push(++underWay);
    return post(...given).finally(() => underWay--);
  };
  return atOnce;
}

test.for([
  ["many at once in an ingest", true, 10],
  ["one at a time in a drain", false, 1],
])("a backlog's first 100 asks go in order, and the rest %s", async ([, paced, most]) => {
  const bot = await startBot({ rules: { maxOpen: 1000 } });
  const machine = machineOf(bot);
  writeAsks(machine, 110);
  const atOnce = watchPosts(machine);
  expect((await run(machine, { paced })).filter(({ outcome }) => outcome === "posted")).toHaveLength(110);
  expect([Math.max(...atOnce.slice(0, 100)), Math.max(...atOnce)]).toEqual([1, most]);
});

test("a session with room for only some of a backlog's asks gets the oldest", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const titles = writeAsks(machine, 110);
  const atOnce = watchPosts(machine);
  await run(machine);
  expect(await titlesOf(bot)).toEqual(titles.slice(0, 20));
  expect(Math.max(...atOnce)).toBe(1);
});
