import { Api } from "../client/api.ts";
import { drainSpool } from "../client/drain.ts";
import { AskwireError, Unreachable } from "../client/errors.ts";
import { describeResult, type Report } from "../client/report.ts";
import { type ClientSettings, clientSettings } from "../client/settings.ts";
import { httpTransport } from "../client/transport.ts";
import { say } from "./terminal.ts";

export const EXIT = { yes: 0, error: 1, no: 3, noAnswer: 4, unreachable: 5, stillOpen: 6 } as const;

export const SESSION_OPTION = [
  "--session <name>",
  "the agent's conversation (default: ASKWIRE_SESSION, or default)",
] as const;

export interface Connection {
  api: Api;
  settings: ClientSettings;
  /** Posts what was left from being offline, and says so. */
  drain: (signal?: AbortSignal) => Promise<Report>;
}

/** Runs a client command. What it gives is the exit code. */
export async function connected(
  given: Partial<ClientSettings>,
  command: (connection: Connection) => Promise<number | void>,
) {
  // Whoever was reading, such as `head`, has had enough. The exit code still counts.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  // Should the event loop ever run dry, `askwire ask … && deploy` must not take that for a yes.
  process.exitCode = EXIT.error;
  try {
    const settings = clientSettings(process.env, given);
    const api = new Api(httpTransport(settings));
    process.exitCode =
      (await command({ api, settings, drain: (signal) => drain(api, settings, signal) })) ?? EXIT.yes;
  } catch (error) {
    process.exitCode = sayFailure(error);
  }
}

export function sayFailure(error: unknown) {
  say(`askwire: ${error instanceof Error ? error.message : String(error)}`);
  return error instanceof Unreachable ? EXIT.unreachable : EXIT.error;
}

async function drain(api: Api, settings: ClientSettings, signal?: AbortSignal) {
  const { files, stopped } = await drainSpool(api, settings, { signal });
  const posted = files.filter(({ outcome, detail }) => outcome === "posted" && !detail).length;
  const left = files.filter(({ outcome, detail }) => outcome === "pending" && !detail).length;
  if (posted > 0) say(`Posted ${count(posted, "offline file")}.`);
  for (const result of files) {
    if (result.detail || !["posted", "pending"].includes(result.outcome)) say(describeResult(result));
  }
  if (left > 0)
    say(`Left ${count(left, "offline file")} for the next command, or askwire ingest: ${stopped?.message}`);
  // An outage or a bad token will stop the command too, which says so itself.
  else if (
    stopped &&
    !signal?.aborted &&
    !(stopped instanceof Unreachable || stopped instanceof AskwireError)
  ) {
    say(`Offline files were not posted: ${stopped.message}`);
  }
  return { files, stopped };
}

export const count = (amount: number, noun: string) => `${amount} ${noun}${amount === 1 ? "" : "s"}`;
