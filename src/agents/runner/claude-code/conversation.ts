import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { randomId } from "../../../client/api.ts";
import { linesOf } from "../lines.ts";
import { type Conversation, Gone, type Host, type Message } from "../runtime.ts";
import { argumentsFor, type ClaudeOptions, uuidFor, withoutSecrets } from "./launch.ts";
import { decide } from "./permissions.ts";
import { endGroup, endOrphan, savedAmong, transcriptOf } from "./remains.ts";

export interface ClaudeState {
  pid: number;
  /** A turn has been completed, so there is a transcript. */
  hasHistory: boolean;
  /** By uuid. Claude Code keeps queued messages only in memory, so they stay here until their turn is over. */
  unfinished: Record<string, string>;
  latest: string;
}

/** The fields of its output lines that are read here. */
interface Line {
  type: string;
  subtype?: string;
  uuid: string;
  command_uuid: string;
  state?: string;
  result?: string;
  is_error?: boolean;
  errors?: string[];
  startup_failure_reason?: string;

  request_id: string;
  request: { subtype: string; tool_name: string; input: Record<string, unknown> };
}

const RECEIPT_MS = 120_000;
const STDERR_KEPT = 2000;
const CARRY_ON =
  "Your process was restarted during your last turn, and nothing of that turn was posted. Carry on from where you " +
  "were, and check what has already taken effect before you repeat anything.";

/** One Claude Code process, over stream-json. */
export class ClaudeConversation implements Conversation {
  readonly #options: ClaudeOptions;
  readonly #host: Host<ClaudeState>;
  readonly #unfinished: Record<string, string>;
  readonly #receipts = new EventEmitter();
  readonly #closed = new AbortController();
  readonly #ready: Promise<unknown>;
  #child?: ChildProcessWithoutNullStreams;
  #isBusy = false;
  #wasInterrupted = false;

  constructor(options: ClaudeOptions, host: Host<ClaudeState>) {
    this.#options = options;
    this.#host = host;
    this.#unfinished = host.state.unfinished ??= {};
    this.#ready = this.#start();
    this.#ready.catch(host.lost);
  }

  async deliver({ id, text }: Message) {
    await this.#ready;
    this.#closed.signal.throwIfAborted();
    const { state } = this.#host;
    if (state.latest === id) return;
    state.latest = id;
    await this.#send(uuidFor(id), text);
  }

  async close() {
    this.#closed.abort();
    await this.#ready.catch(() => undefined);
    const child = this.#child;
    child?.stdin.end();
    if (child?.pid) await endGroup(child.pid, () => child.exitCode === null && child.signalCode === null);
    // Not awaited: the process is gone even while Askwire is away.
    void this.#host.prompts.withdrawAll("The agent has stopped waiting.");
  }

  async #start() {
    const [options, host, unfinished] = [this.#options, this.#host, this.#unfinished];
    const id = uuidFor(host.session);
    await endOrphan(host.state.pid, id);
    await host.prompts.withdrawAll("The agent was restarted, and will ask again if it still needs this.");
    const transcript = transcriptOf(options, id);
    if (host.wasWorking && transcript) {
      const saved = await savedAmong(transcript, Object.keys(unfinished));
      for (const uuid of saved) delete unfinished[uuid];
      if (Object.keys(unfinished).length === 0) unfinished[randomId()] = CARRY_ON;
    }
    this.#closed.signal.throwIfAborted();

    const args = argumentsFor(options, host, Boolean(transcript ?? host.state.hasHistory));
    const env = { ...withoutSecrets(options.env), CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" };
    // In a group of its own, which can be ended whole, and which a Ctrl-C for the runner does not reach.
    const child = (this.#child = spawn(options.command, args, { cwd: options.cwd, env, detached: true }));
    host.state.pid = child.pid;
    this.#listen(child).catch(host.lost);
    await Promise.all(Object.entries(unfinished).map(([uuid, text]) => this.#send(uuid, text)));
  }

  async #send(uuid: string, content: string) {
    this.#closed.signal.throwIfAborted();
    this.#unfinished[uuid] = content;
    this.#save();
    // `client_composed` keeps it text: without it, a leading "/" runs a command and "@path" attaches a file.
    const message = { role: "user", content };
    this.#write({ type: "user", uuid, parent_tool_use_id: null, client_composed: true, message });
    const late = setTimeout(() => this.#host.lost(new Error("Claude Code does not respond.")), RECEIPT_MS);
    await once(this.#receipts, uuid, { signal: this.#closed.signal }).finally(() => clearTimeout(late));
  }

  #write(line: object) {
    this.#child?.stdin.write(`${JSON.stringify(line)}\n`);
  }

  #save() {
    this.#host.save({ working: this.#isBusy || Object.keys(this.#unfinished).length > 0 });
  }

  async #listen(child: ChildProcessWithoutNullStreams) {
    let stderr = "";
    child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
    // A write fails only because the process has ended, which is reported below with its reason.
    child.stdin.on("error", () => undefined);
    const ended = once(child, "close").then(
      ([code, signal]) =>
        `Claude Code ended (${code ?? signal}). ${stderr.trim().split("\n").slice(-3).join("\n")}`,
      (error: Error) => `Claude Code could not be run: ${error.message}`,
    );
    for await (const line of linesOf(child.stdout.setEncoding("utf8"))) {
      // A wrapper script may print too. And what is cut off by closing is no turn's end.
      if (line.startsWith("{") && !this.#closed.signal.aborted) await this.#on(JSON.parse(line) as Line);
    }
    throw new Error(await ended);
  }

  async #on(line: Line) {
    switch (line.type === "system" ? line.subtype : line.type) {
      case "command_lifecycle":
        this.#receipts.emit(line.command_uuid);
        if (line.state === "queued" || line.state === "started") return;
        delete this.#unfinished[line.command_uuid];
        break;
      case "session_state_changed":
        // Unlike a turn's end, this waits for background subagents, and for the turn that their reports start.
        this.#isBusy = line.state !== "idle";
        break;
      case "result":
        await this.#onTurnOver(line);
        break;
      case "control_request":
        return void this.#onRequest(line).catch(this.#host.lost);
      case "control_cancel_request":
        return void this.#host.prompts.withdraw(line.request_id, "The agent has stopped waiting.");
      default:
        return;
    }
    this.#save();
  }

  async #onTurnOver({ uuid, result = "", is_error, errors = [], startup_failure_reason }: Line) {
    const problem = result || errors.join("\n");
    if (startup_failure_reason === "resume_target_not_found")
      throw new Gone("Claude Code no longer has this conversation.");
    if (startup_failure_reason) throw new Error(`Claude Code could not start: ${problem}`);
    if (!is_error) await this.#host.say(result, uuid);
    else if (!this.#wasInterrupted) await this.#host.say(`The turn failed: ${problem}`, uuid);
    this.#host.state.hasHistory = true;
    this.#wasInterrupted = false;
  }

  async #onRequest({ request_id, request: { subtype, tool_name: tool, input } }: Line) {
    const respond = (response: object) =>
      this.#write({ type: "control_response", response: { request_id, ...response } });
    if (subtype !== "can_use_tool") return respond({ subtype: "error", error: "Nobody is here to answer." });
    const reply = await decide(this.#host, request_id, { tool, input, cwd: this.#options.cwd });
    if (!reply || this.#closed.signal.aborted) return;
    this.#wasInterrupted ||= reply.interrupts === true;
    // The note first, so that the model reads it with the tool's result.
    if (reply.note) await this.#send(randomId(), reply.note);
    respond({ subtype: "success", response: reply.decision });
    this.#host.prompts.settle(request_id);
  }
}
