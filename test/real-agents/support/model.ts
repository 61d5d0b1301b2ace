import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { anthropic, openAiChat, openAiResponses } from "./model-apis.ts";

const APIS = { "/messages": anthropic, "/chat/completions": openAiChat, "/responses": openAiResponses };

/**
 * A model that follows a script, over Anthropic's Messages API and OpenAI's two. It shows what reaches a model, never
 * how a real one would react.
 *
 * Each request that offers tools takes the next step: `{say}`, `{call, input}`, or a function, which may be async,
 * from that turn to either. `call` is the end of a tool's name. A move with `again` keeps its step for the
 * next turn. Past the last step, the model says "Finished.".
 * A turn is `{tools, result, news, transcript, body}`: the tools on offer, the text of the last tool result, all that
 * came since the model last spoke, the whole conversation as JSON text, and the request itself.
 */
export async function startModel(steps = []) {
  const script = [...steps];
  const turns = [];
  const faults = [];

  async function nextMove(turn) {
    // Clients also ask for titles and summaries.
    if (turn.tools.length === 0) return { say: "Aside." };
    turns.push(turn);
    const step = script.shift() ?? { say: "Finished." };
    const move = typeof step === "function" ? await step(turn) : step;
    if (move.again) script.unshift(step);
    if (!move.call) return move;
    const tool = turn.tools.find(({ name }) => name.endsWith(move.call));
    if (!tool) throw new Error(`${move.call} is not among ${turn.tools.map(({ name }) => name).join(", ")}`);
    return { tool, input: move.input ?? {}, id: `call_${turns.length}` };
  }

  async function answer(request, response) {
    const path = new URL(request.url, "http://model").pathname;
    const api = Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
    if (!api) return void response.writeHead(404).end();
    const body = await json(request);
    const move = await nextMove({ ...api.read(body), body }).catch((error) => {
      faults.push(error);
      return { say: "The script failed." };
    });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.write(move, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(api.ending);
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    if (faults.length > 0) throw faults[0];
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    turns,
    /** Adds steps to the end of the script. */
    continueWith: (...more) => void script.push(...more),
  };
}
