import assert from "node:assert/strict";
import { openLine, requestOf } from "../../support/line.js";
import { startAskwire } from "../support/askwire.js";
import { startBareSlack } from "../support/bare-slack.js";
import { createDatabase } from "../support/database.js";
import { inLanes, until } from "../support/pacing.js";
import { importBuilt } from "../support/processes.js";
import { onCleanUp } from "../support/scope.js";

export const { MAX } = await importBuilt("wire/bounds.js");

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

export const ask = (name, fields) => ({
  key: "deploy",
  session: `session-${name}`,
  title: `Deploy build ${name}?`,
  response: { type: "approval" },
  ...fields,
});

/** Not Latin-1, so that the server holds it at two bytes a character. */
export const prose = (length) =>
  "Ready → ship it, or wait for the next build. ".repeat(length / 40).slice(0, length);

const FULL_BLOCKS = Array.from({ length: MAX.blocks }, () => ({
  type: "markdown",
  text: prose(MAX.blockText),
}));
export const largeAsk = (name) => ask(name, { blocks: FULL_BLOCKS });

export const toolCall = (name, args, id = 1) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args },
});
export const MCP_HEADERS = { accept: "application/json, text/event-stream" };

/** A server of its own under the heap cap, and ways to call it that note each answer. */
export async function startRig(options, heapMb) {
  const [database, slack] = await Promise.all([createDatabase(), startBareSlack()]);
  const server = await startAskwire(options, { slack, databaseUrl: database.url, heapMb });
  const answers = [];

  const rig = {
    database,
    slack,
    server,
    answers,
    token: server.token,
    addAgent: async (name) => (await server.admin("POST /v1/admin/agents", { name })).token,

    line() {
      const line = openLine(server.url);
      onCleanUp(() => line.socket.destroy());
      return line;
    },

    /** Sends a request, on a connection of its own unless given one, and fails on a status that is not `allowed`. */
    async expect(allowed, request, line) {
      const used = line ?? rig.line();
      const answer = await used.send(request);
      if (!line) used.socket.destroy();
      const { status, body, ms } = answer;
      const shown = `${request[0].split(" HTTP/")[0]} got ${status}, not ${allowed}. ${body.slice(0, 200)}`;
      assert([allowed].flat().includes(status), shown);
      answers.push({ status, ms });
      return answer;
    },

    /** `count` requests at once. Each status in `needed` must come, and none but those and the `allowed`. */
    async crowd(count, needed, request, allowed = []) {
      const statuses = await times(
        count,
        async (index) => (await rig.expect([...needed, ...allowed], request(index))).status,
      );
      for (const status of needed) assert(statuses.includes(status), `Nobody got ${status}.`);
    },

    call: (allowed, route, body, headers) =>
      rig.expect(allowed, requestOf(route, server.token, body, headers)),

    fill: (count, make) => inLanes(count, 16, (index) => server.agent("POST /v1/items", make(index))),

    cleared: (backlog) =>
      until(`the ${backlog} backlog to clear`, async () =>
        (await server.admin("GET /metrics")).includes(`askwire_${backlog}_backlog 0\n`),
      ),

    async parkedWaits() {
      return Number(/^askwire_parked_waits (\d+)/m.exec(await server.admin("GET /metrics"))[1]);
    },
  };
  return rig;
}
