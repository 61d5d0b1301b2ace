import { Fault, type SlackChecks } from "../../slack/checks.ts";
import { countSockets, type SocketCount } from "../../slack/socket-count.ts";
import type { LocalServer } from "../local-server.ts";
import { plural, type Report } from "./report.ts";

interface Known {
  appToken: string;
  /** Running on our database, each with one socket. */
  servers?: number;
  local?: LocalServer;
}

/** Slack sends each click to any one of an app's sockets, so a second install takes a share of them. */
export async function checkSockets(report: Report, slack: SlackChecks, { appToken, servers, local }: Known) {
  if (!local && servers !== 0) {
    // Slack never sends a click twice, and only a server can handle one that comes by the counting socket.
    return report.note(
      "Sockets",
      "not counted, which could cost a click. Run this where a server is running.",
    );
  }
  let count: SocketCount;
  try {
    count = local
      ? await local.admin<SocketCount>("GET", "sockets")
      : await countSockets(slack.web, appToken, async () =>
          report.note(
            "Sockets",
            "Something came from Slack while counting. It was not acknowledged, so Slack repeats an event and shows a click as failed.",
          ),
        );
  } catch (error) {
    const fix =
      "Check that Socket Mode is on in the app's settings, and that WebSockets can leave this network.";
    return void report.add(
      "Sockets",
      new Fault(`No socket could be opened: ${(error as Error).message}`, fix),
    );
  }
  report.add("Sockets", (await slack.sameApp(count.appId)) ?? judge(count.open, servers ?? 1));
}

function judge(open: number, servers: number) {
  const found = `The Slack app has ${plural(open, "socket")} open, and this install runs ${plural(servers, "server")}`;
  if (open === servers) return `${open} open, and no second install`;
  if (open < servers) {
    return new Fault(`${found}.`, "A server has lost its socket, or has another app's token: read its log.");
  }
  return new Fault(
    `${found}: a second install is taking some of the clicks.`,
    "Stop it, or revoke the app-level token on the app's Basic Information page and make a new one. " +
      "Give each install a Slack app of its own. (A server holds two sockets for up to a minute while it " +
      "reconnects, so check once more first.)",
  );
}
