import { describe, expect, test } from "vitest";
import { APPROVAL, startBot } from "../support/bot.ts";
import { addClaude } from "./support/claude.ts";
import { binaryOf } from "./support/install.js";
import { ASKWIRE, newMachine } from "./support/machine.ts";
import { startModel } from "./support/model.ts";

// Each client is set up as docs/mcp.md says, and runs one turn. `server` is `{url}` or `{command}`.

function claudeCode(machine, model, { url, command }) {
  addClaude(machine, model);
  const askwire = url
    ? { type: "http", url, headers: { Authorization: "Bearer ${ASKWIRE_TOKEN}" }, alwaysLoad: true }
    : { command: command[0], args: command.slice(1), alwaysLoad: true };
  const config = JSON.stringify({ mcpServers: { askwire } });
  return machine.run("claude", ["-p", "Go", "--mcp-config", config, "--allowedTools", "mcp__askwire"]);
}

function opencode(machine, model, { url, command }) {
  const askwire = url
    ? { type: "remote", url, oauth: false, headers: { Authorization: "Bearer {env:ASKWIRE_TOKEN}" } }
    : { type: "local", command };
  const options = { baseURL: `${model.url}/v1`, apiKey: "dummy" };
  machine.write(".config/opencode/opencode.json", {
    model: "scripted/model",
    provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { model: {} } } },
    mcp: { askwire },
  });
  const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];
  return machine.run(binaryOf("opencode"), ["run", "--pure", "Go"], {
    ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"])),
    npm_config_offline: "true",
  });
}

function codex(machine, model, { url, command }) {
  const askwire = url
    ? `url = "${url}"\nbearer_token_env_var = "ASKWIRE_TOKEN"`
    : `command = "${command[0]}"\nargs = ${JSON.stringify(command.slice(1))}\nenv_vars = ["ASKWIRE_URL", "ASKWIRE_TOKEN"]`;
  machine.write(
    ".codex/config.toml",
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[mcp_servers.askwire]
${askwire}
required = true
default_tools_approval_mode = "approve"
`,
  );
  return machine.run(binaryOf("codex"), ["exec", "--skip-git-repo-check", "Go"], { SCRIPTED_KEY: "dummy" });
}

const CHOICE = { type: "choice", options: [{ label: "Blue" }, { label: "Green" }] };

async function setUp(transport, steps) {
  const bot = await startBot();
  const model = await startModel(steps(bot));
  const machine = newMachine();
  Object.assign(machine.env, { ASKWIRE_URL: bot.url, ASKWIRE_TOKEN: bot.agent.token });
  const server =
    transport === "HTTP" ? { url: `${bot.url}/mcp` } : { command: [process.execPath, ASKWIRE, "mcp"] };
  return { bot, model, machine, server };
}

const idIn = ({ transcript }) => /itm_[\w-]+/.exec(transcript)[0];
const wait = (turn, more = {}) => ({
  call: "wait_for_answer",
  input: { id: idIn(turn), revision: 1, ...more },
});

describe.each([
  ["Claude Code", claudeCode],
  ["opencode", opencode],
  ["Codex", codex],
])("%s", (_name, run) => {
  test.each(["HTTP", "stdio"])(
    "over %s is refused a bad post, asks, is told to wait, and reads the answer",
    async (transport) => {
      const { bot, model, machine, server } = await setUp(transport, (running) => [
        { call: "post_to_inbox", input: { ...APPROVAL, key: "Bad Key" } },
        { call: "post_to_inbox", input: { ...APPROVAL, response: CHOICE } },
        (turn) => wait(turn, { seconds: 1 }),
        async (turn) => {
          await running.slack.as("U2").click(await running.cardOf({ id: idIn(turn) }), "Green");
          return wait(turn);
        },
      ]);
      await run(machine, model, server);

      const [first, refused, , waited, answered] = model.turns;
      const { schema } = first.tools.find(({ name }) => name.endsWith("post_to_inbox"));
      expect(schema.properties.response.anyOf).toHaveLength(6);
      expect(refused.result).toContain("key: must be lower-case");
      expect(waited.result).toMatch(/still open.*call wait_for_answer/);
      expect(answered.result).toMatch(/Reviewer.*chose.*Green/);
      expect(await bot.mail("?session=*")).toEqual([]);
    },
  );

  test("outlasts a wait of full length with its default settings", async () => {
    const { model, machine, server } = await setUp("HTTP", () => [
      { call: "post_to_inbox", input: APPROVAL },
      wait,
    ]);
    await run(machine, model, server);
    expect(model.turns[2].result).toMatch(/still open.*call wait_for_answer/);
  });
});

test("two Codex conversations on one token and one address are two sessions", async () => {
  const post = { call: "post_to_inbox", input: APPROVAL };
  const { bot, model, machine, server } = await setUp("HTTP", () => [post, { say: "Asked." }, post]);
  await codex(machine, model, server);
  await codex(machine, model, server);
  expect((await bot.agent.get("/v1/sessions")).body.sessions).toHaveLength(2);
});
