import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { addClaude } from "./support/claude.ts";
import { ASKWIRE, newMachine } from "./support/machine.ts";
import { startModel } from "./support/model.ts";

const bash = (command) => ({ call: "Bash", input: { command } });
/** In a terminal, the first turn does not wait for MCP servers to start. */
const onceLoaded =
  (move) =>
  ({ tools }) =>
    tools.some(({ name }) => name.endsWith(move.call)) ? move : { ...bash("sleep 1"), again: true };
const ASKING = ["--permission-mode", "manual"];

/** Real Claude Code, with the plugin installed as a person would install it. */
async function setUp(steps, { after = "0", ...botOptions } = {}) {
  const bot = await startBot(botOptions);
  const model = await startModel(steps);
  const machine = newMachine();
  addClaude(machine, model);
  const install = (...more) =>
    machine.run(process.execPath, [ASKWIRE, "install", "claude-code", ...more], {
      ASKWIRE_URL: bot.url,
      ASKWIRE_TOKEN: bot.agent.token,
    });
  await install("--after", after);
  return {
    bot,
    model,
    machine,
    install,
    owner: bot.slack.as("U1"),
    made: (file) => existsSync(join(machine.project, file)),
    print: (...args) => machine.run("claude", ["-p", ...ASKING, ...args, "Go"]),
    terminal: (...args) => machine.terminal("claude", args.length > 0 ? args : [...ASKING, "Go"]),
    sessions: async () => (await bot.agent.get("/v1/sessions")).body.sessions,
    card: async (pattern) => {
      const find = () => bot.slack.messages().find((message) => textOf(message).match(pattern));
      await expect.poll(() => find() ?? bot.slack.messages().map(textOf)).toHaveProperty("ts");
      return find();
    },
    turn: async (count) => {
      await expect.poll(() => model.turns.length).toBeGreaterThanOrEqual(count);
      return model.turns[count - 1];
    },
  };
}

async function exit(terminal) {
  terminal.press("/exit");
  await terminal.shows("/exit");
  terminal.press("\r");
  await terminal.exited;
}

describe("under claude -p", () => {
  test("an approved command runs, a declined one does not, and the model reads the decline's note", async () => {
    const { owner, card, print, made, model, sessions } = await setUp([bash("touch yes"), bash("touch no")], {
      after: "15s",
    });
    const done = print();
    await owner.click(await card(/touch yes/), "Approve");
    await owner.open(await card(/touch no/), "Add a note");
    await owner.submit({ "Your decision": ["Decline"], Note: "Use the staging folder" });
    await done;

    expect([made("yes"), made("no")]).toEqual([true, false]);
    expect(model.turns[2].result).toContain('declined. Note: "Use the staging folder"');
    expect(await sessions()).toMatchObject([{ state: "ended", label: expect.stringContaining("project") }]);
  });

  test("the model asks with Askwire's tools, which need no approval, in Claude Code's own session", async () => {
    const session = crypto.randomUUID();
    const { bot, owner, card, print, model } = await setUp([
      { call: "post_to_inbox", input: { ...APPROVAL, session: "of-its-own-choosing" } },
      ({ result }) => ({ call: "wait_for_answer", input: { id: JSON.parse(result).id, revision: 1 } }),
    ]);
    const done = print("--session-id", session);
    await owner.click(await card(/Deploy api/), "Approve");
    await done;

    expect(JSON.parse(model.turns[2].result).answer).toMatchObject({ reply: "approved", by: [{ id: "U1" }] });
    expect((await bot.agent.get("/v1/items?session=*")).body.items).toMatchObject([{ session }]);
  });

  test("with the server down nothing is approved, and a spooled ask is posted at the next start", async () => {
    const { bot, card, print, made, model } = await setUp([
      bash("touch no"),
      { call: "post_to_inbox", input: APPROVAL },
    ]);
    await bot.stop();
    await print();
    expect(made("no")).toBe(false);
    expect(JSON.parse(model.turns[2].result).status).toBe("spooled");

    await bot.restart();
    await print();
    await card(/Deploy api/);
    expect(bot.slack.messages()).toHaveLength(1);
  });

  test("installing again keeps one plugin, and removing it leaves none and no token", async () => {
    const { bot, machine, install } = await setUp([]);
    const plugins = async () =>
      JSON.parse(await machine.run("claude", ["plugin", "list", "--json"])).filter(
        ({ id }) => !id.endsWith("@builtin"),
      );
    await install();
    expect(await plugins()).toMatchObject([{ id: "askwire@askwire", enabled: true }]);
    await machine.run("claude", ["plugin", "validate", join(import.meta.dirname, "../../claude-plugin")]);
    await install("--remove");
    expect(await plugins()).toEqual([]);
    expect(await machine.start("grep", ["-rqF", bot.agent.token, machine.home]).exited).toBe(1);
  });
});

describe("in a terminal", () => {
  test("an edit is approved as a diff, and the approval's note reaches the model", async () => {
    const { owner, card, terminal, machine, model, turn } = await setUp([]);
    const file_path = join(machine.project, "port.txt");
    machine.write(file_path, "port = 80\n");
    model.continueWith(
      { call: "Read", input: { file_path } },
      { call: "Edit", input: { file_path, old_string: "port = 80", new_string: "port = 443" } },
      bash("sleep 2"),
    );
    terminal();
    await owner.open(await card(/-port = 80\n\+port = 443/), "Add a note");
    await owner.submit({ "Your decision": ["Approve"], Note: "Renew the certificate too" });

    expect((await turn(4)).transcript).toContain("Renew the certificate too");
    expect(readFileSync(file_path, "utf8")).toBe("port = 443\n");
    expect(textOf(await card(/port = 443/))).not.toMatch(/terminal/);
  });

  test("questions are answered in Slack, by choice and in a person's own words", async () => {
    const options = (...labels) => labels.map((label) => ({ label, description: `Use ${label}` }));
    const questions = [
      {
        question: "Which database?",
        header: "Database",
        options: options("Postgres", "SQLite"),
        multiSelect: false,
      },
      {
        question: "Which regions?",
        header: "Regions",
        options: options("EU", "US", "Asia"),
        multiSelect: true,
      },
      { question: "Which queue?", header: "Queue", options: options("Redis", "SQS"), multiSelect: false },
    ];
    const { owner, card, terminal, turn } = await setUp([
      { call: "AskUserQuestion", input: { questions } },
      bash("sleep 2"),
    ]);
    terminal();
    await owner.click(await card(/Which database/), "SQLite");
    await owner.select(await card(/Which regions/), ["1. EU", "3. Asia"]);
    await owner.click(await card(/Which regions/), "Submit");
    await owner.open(await card(/Which queue/), "Other");
    await owner.submit("None yet");

    expect((await turn(2)).result).toMatch(/database.*SQLite.*regions.*EU, Asia.*queue.*None yet/s);
    await turn(3);
    expect(textOf(await card(/Which database/))).not.toMatch(/terminal/);
  });

  test("a plan is approved in Slack, after which edits still ask", async () => {
    const { owner, card, terminal, turn } = await setUp([
      ({ transcript }) => ({
        call: "Write",
        input: {
          file_path: /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(transcript)[0],
          content: "# Move to **Postgres**",
        },
      }),
      { call: "ToolSearch", input: { query: "select:ExitPlanMode" } },
      { call: "ExitPlanMode" },
      bash("touch after"),
    ]);
    terminal("--permission-mode", "plan", "Go");
    await owner.click(await card(/Go ahead with this plan[^]*Move to Postgres/), "Approve");
    expect((await turn(4)).result).toMatch(/approved your plan/);
    await card(/touch after/);
  });

  test("a Yes there takes the card away while the command still runs, and a No does too", async () => {
    const { bot, card, terminal, machine, model, made } = await setUp([
      bash("until [ -e go ]; do sleep 0.1; done; touch first"),
      bash("touch second"),
    ]);
    const screen = terminal();
    const first = await card(/touch first/);
    await screen.shows("Do you want to proceed?");
    screen.press("\r");
    expect(labelsOf(await bot.shows(first, /Answered in the terminal/))).toEqual([]);
    expect(model.turns).toHaveLength(1);

    machine.write(join(machine.project, "go"), "");
    const second = await card(/touch second/);
    await screen.shows("Do you want to proceed?");
    screen.press("\x1b");
    expect(labelsOf(await bot.shows(second, /cancelled in the terminal/))).toEqual([]);
    expect([made("first"), made("second")]).toEqual([true, false]);
  });

  test("a Yes there during a Slack decline's hold leaves a card that says the terminal decided", async () => {
    const { bot, owner, card, terminal, made, turn } = await setUp([bash("touch ran")], {
      rules: { undoSeconds: 60 },
    });
    const screen = terminal();
    await owner.click(await card(/touch ran/), "Decline");
    await screen.shows("Do you want to proceed?");
    screen.press("\r");
    await turn(2);
    expect(made("ran")).toBe(true);
    await bot.shows(await card(/touch ran/), /Answered in the terminal/);
  });

  test("an answer wakes an idle session; one that comes after the exit wakes it when it is resumed", async () => {
    const { bot, owner, card, terminal, model, turn, sessions } = await setUp([
      onceLoaded({ call: "post_to_inbox", input: APPROVAL }),
      { call: "post_to_inbox", input: { ...APPROVAL, key: "later", title: "Drop the old table?" } },
      { say: "Idle now." },
      { call: "read_inbox" },
      { say: "Idle again." },
    ]);
    const screen = terminal();
    await screen.shows("Idle now.");
    const idleAt = model.turns.length;
    await owner.click(await card(/Deploy api/), "Approve");
    expect((await turn(idleAt + 1)).news).toContain("Your Askwire item deploy has been answered");
    expect((await turn(idleAt + 2)).result).toMatch(/Developer.*approved/);
    await screen.shows("Idle again.");

    await exit(screen);
    const later = await bot.shows(await card(/Drop the old table/), /ended/);
    await owner.click(later, "Decline");
    model.continueWith(onceLoaded({ call: "read_inbox" }), { say: "Resumed." });
    await terminal("--resume", (await sessions())[0].name).shows("Resumed.");
    expect(model.turns.at(-1).result).toMatch(/Drop the old table.*declined/);
    expect(await sessions()).toMatchObject([{ state: "running" }]);
  });

  test("closing the terminal on a prompt closes its card and ends the session", async () => {
    const { bot, card, terminal, sessions } = await setUp([bash("touch never")]);
    const screen = terminal();
    const asked = await card(/touch never/);
    await screen.kill();
    expect(labelsOf(await bot.shows(asked, /Closed/))).toEqual([]);
    await expect.poll(sessions).toMatchObject([{ state: "ended" }]);
  });

  test("with no owner nothing is posted, and the terminal says why", async () => {
    const { bot, terminal, machine } = await setUp([bash("touch it")], { agent: { owner: undefined } });
    const screen = terminal();
    await screen.shows("Do you want to proceed?");
    await expect.poll(() => readdirSync(machine.home, { recursive: true }).join()).toContain("untold");
    screen.press("\r");
    await screen.shows("Only the agent's owner may answer");
    expect(bot.slack.messages()).toEqual([]);
  });
});
