import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { localTools } from "../agents/mcp/local-tools.ts";
import { createMcpServer } from "../agents/mcp/server.ts";
import { Api, randomId } from "../client/api.ts";
import { describeResult } from "../client/report.ts";
import { clientSettings } from "../client/settings.ts";
import { httpTransport } from "../client/transport.ts";
import { untilStopped } from "./until-stopped.ts";

export function define(command: Command) {
  command.addHelpText("after", "\nIt reads ASKWIRE_URL, ASKWIRE_TOKEN and ASKWIRE_SESSION.").action(() => {
    const settings = clientSettings(process.env);
    const api = new Api(httpTransport(settings));
    const tools = localTools(api, settings, ({ files }) => {
      for (const file of files) console.error(`askwire: ${describeResult(file)}`);
    });
    const sessions = {
      configured: settings.session,
      ofRuntime: process.env.CLAUDE_CODE_SESSION_ID || undefined,
      fallback: `mcp-${randomId().slice(0, 13)}`,
    };
    // Clients end their servers with a signal, and the code cache is written only on an exit.
    void untilStopped().then(() => process.exit());
    serveStdio(() => createMcpServer({ api, tools, sessions }), {
      onerror: (error) => console.error(`askwire: ${error.message}`),
    });
  });
}
