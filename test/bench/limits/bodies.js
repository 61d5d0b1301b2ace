import { chunkedOf, headOf, requestOf } from "../../support/line.js";
import { ask, largeAsk, MAX, MCP_HEADERS, times, toolCall } from "./rig.js";

const padded = (json, bytes) => Buffer.from(JSON.stringify(json).padEnd(bytes));
const image = (bytes) => Buffer.alloc(bytes, "GIF89a");
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

const ROUTES = [
  ["POST /v1/items", MAX.bodyBytes],
  ["POST /mcp", MAX.bodyBytes],
  ["POST /v1/files", MAX.fileBytes],
  ["POST /slack/events", MAX.slackBodyBytes],
];

export const BODIES = {
  async "bodies: at the bound and a byte past it"({ call, expect, token }) {
    await call(201, "POST /v1/items", padded(ask(1), MAX.bodyBytes));
    await expect(201, chunkedOf("POST /v1/items", token, padded(ask(2), MAX.bodyBytes)));
    await call(200, "POST /mcp", padded(toolCall("read_inbox", {}), MAX.bodyBytes), MCP_HEADERS);
    await call(201, "POST /v1/files", image(MAX.fileBytes));
    await call(401, "POST /slack/events", padded({}, MAX.slackBodyBytes));
    for (const [route, bytes] of ROUTES) {
      await expect(413, [headOf(route, token, { "content-length": bytes + 1 })]);
      await expect(413, [headOf(route, token, { "content-length": 2 ** 40 })]);
      await expect(413, chunkedOf(route, token, image(bytes + 1), { ends: false }));
    }
    await call(431, "GET /v1/items", undefined, { "x-padding": "x".repeat(MAX.headerBytes) });
  },

  async "bodies: 300 endless ones at once, on each route"({ crowd, token }) {
    for (const [route, bytes] of ROUTES) {
      const request = chunkedOf(route, token, image(bytes + 1), { ends: false });
      // A refusal closes the connection, and a client that is still sending may not get to read it.
      await crowd(300, [], () => request, [413, 429, "cut"]);
    }
  },

  async "bodies: 1,000 of the largest items at once"({ crowd, token }) {
    await crowd(1000, [201], (index) => requestOf("POST /v1/items", token, largeAsk(index)), [429]);
  },

  async "bodies: 300 of the largest, unsigned, on /slack/events"({ crowd }) {
    const request = requestOf("POST /slack/events", undefined, padded({}, MAX.slackBodyBytes));
    await crowd(300, [401], () => request, ["cut"]);
  },

  async "uploads: 200 of the largest at once, then past the rate"({ call, crowd, token }) {
    const request = requestOf("POST /v1/files", token, image(MAX.fileBytes));
    await crowd(200, [201, 429], () => request);
    await times(MAX.filesPerMinute + 10, () => call([201, 429], "POST /v1/files", image(10)));
    await crowd(10, [429], () => request, [201]);
  },

  async "nesting: at the bound and past it, then 50 of a megabyte on each route"({ call, crowd, token }) {
    const deep = (depth) => ask(depth, { metadata: { a: JSON.parse(nested(depth - 1)) } });
    await call(201, "POST /v1/items", deep(MAX.metadataDepth));
    await call(400, "POST /v1/items", deep(MAX.metadataDepth + 1));
    const bodies = [nested(MAX.bodyBytes / 2), `[${"{},".repeat(MAX.bodyBytes / 3 - 2)}{}]`].map((text) =>
      Buffer.from(text),
    );
    for (const route of ["POST /v1/items", "POST /mcp", "POST /v1/deliveries/none/ack"])
      await crowd(50, [400], (index) => requestOf(route, token, bodies[index % 2], MCP_HEADERS), [429]);
  },
};
