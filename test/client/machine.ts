import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { Api, httpTransport, Inbox } from "../../src/client/index.ts";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

export const EVENT = `# Left by the nightly job.
type: progress_event
summary: "Index rebuilt"
detail:
  status: pending
  version: 1.10
  steps: |
    drop
    create
status: pending  # until it is posted
recorded_at: 2027-01-01
`;

export const event = (summary) => EVENT.replace("Index rebuilt", summary);

/** An agent's machine: a data folder and a working folder of its own, and the bot's address and token. */
export function machineOf(bot, { token = bot.agent.token } = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "askwire-client-")));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  const repo = join(home, "repo");
  fs.mkdirSync(join(repo, ".git"), { recursive: true });
  const settings = {
    url: bot.url,
    token,
    dataDir: join(home, "data"),
    spoolDir: join(repo, "askwire-inbox"),
  };
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    ASKWIRE_URL: bot.url,
    ASKWIRE_TOKEN: token,
    ASKWIRE_DATA_DIR: settings.dataDir,
  };

  function start(args, { input = "", cwd = repo, ...moreEnv } = {}) {
    const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...env, ...moreEnv } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.on("error", () => {}).end(input);
    return {
      child,
      output,
      done: once(child, "close").then(([code, signal]) => ({ code, signal, ...output })),
    };
  }

  return {
    home,
    repo,
    settings,
    api: new Api(httpTransport(settings)),
    inbox: (options = {}) => new Inbox({ ...settings, session: "default", ...options }),
    start,
    run: (args, options?) => start(args, options).done,
    git: (...args) =>
      execFileSync("git", args, { cwd: repo, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    write(name, content) {
      const path = join(repo, name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, content);
      return path;
    },
  };
}

export const read = (path) => fs.readFileSync(path, "utf8");

/** Every item on the server, in the order of posting. */
export const itemsOf = async (bot, agent = bot.agent) =>
  (await agent.get("/v1/items?session=*")).body.items.sort((a, b) => (a.id < b.id ? -1 : 1));

export const titlesOf = async (bot, agent?) => (await itemsOf(bot, agent)).map(({ title }) => title);

/**
 * Stands between a client and the bot. `decide(request)` may wait, and gives "lose" to cut the connection once the
 * bot has answered, or a status to answer with in the bot's place.
 */
export async function startProxy(bot, decide) {
  const seen = [];
  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    seen.push({ method, url, headers });
    const pass = (verdict) => {
      if (typeof verdict === "number") return void outgoing.writeHead(verdict).end("<html>");
      const onward = request(bot.url + url, { method, headers }, (answer) => {
        if (verdict === "lose") incoming.socket.destroy();
        else answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      });
      incoming.pipe(onward.on("error", () => incoming.socket.destroy()));
    };
    void Promise.resolve(decide({ method, url, nth: seen.length })).then(pass);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
