import { EventEmitter, once } from "node:events";
import { json } from "node:stream/consumers";
import { serve } from "./serve.ts";
import { callTool, think } from "./think.js";

export const EVE_AUTHORIZATION = `Basic ${btoa("askwire:password-for-tests")}`;

const APPROVAL_OPTIONS = ["approve", "deny"].map((id) => ({ id, label: id }));

/** eve's session API, as far as the runner depends on it. `answerWith(session)` can give a status that refuses a request. */
export async function startFakeEve({ bot, model }) {
  const sessions = [];
  const eve = { sessions, deployed: false, answerWith: (_session) => undefined };
  let ids = 0;

  function record(session, ...facts) {
    session.lines.push(JSON.stringify({ facts: facts.map(([type, data]) => ({ type, data })) }));
    session.events.emit("line");
  }

  async function use(session, name, input) {
    if (name === "post_to_inbox") {
      const headers = { authorization: `Bearer ${bot.agent.token}` };
      return callTool({ url: `${bot.url}/mcp?session=${session.askwire}`, headers }, name, input);
    }
    const [callId, interactionId] = [`call_${++ids}`, `req_${ids}`];
    const options = input.options?.map((option) => ({ ...option, id: option.label }));
    const request = options
      ? { kind: "question", prompt: input.question, options, allowFreeform: true }
      : { kind: "approval", prompt: `Approve ${name}?`, options: APPROVAL_OPTIONS };
    record(session, ["call.requested", { callId, capability: { name }, input }]);
    record(session, ["interaction.opened", { interactionId, subject: { callId }, request }]);
    const [answer] = await once(session.events, "answer");
    record(session, ["interaction.settled", { interactionId }]);
    eve.deployed ||= answer?.optionId === "approve";
    return answer && JSON.stringify(answer);
  }

  async function runTurn(session, content, deliveryId) {
    const turnId = `turn_${++ids}`;
    record(session, ["turn.started", { turnId }]);
    session.messages.push({ role: "user", content });
    for (let isCancelled = false; !isCancelled;) {
      const { say, call, input } = await think(model.url, session.messages, [
        "post_to_inbox",
        "deploy",
        "ask_question",
      ]);
      session.messages.push({ role: "assistant", content: say ?? call });
      if (!call) {
        record(session, ["content.completed", { partId: turnId, value: say }]);
        break;
      }
      const result = await use(session, call, input);
      session.messages.push({ role: "tool", content: result ?? "cancelled" });
      isCancelled = !result;
    }
    record(session, ["turn.settled", { turnId, reply: [turnId] }], ["delivery.settled", { deliveryId }]);
  }

  function accept(session, { message, answers, operationId, idempotencyKey = operationId }) {
    if (session.receipts.has(idempotencyKey)) return session.receipts.get(idempotencyKey);
    const receipt = { sessionId: session.id, deliveryId: `delivery_${++ids}` };
    if (idempotencyKey) session.receipts.set(idempotencyKey, receipt);
    if (answers) session.events.emit("answer", answers[0]);
    // A turn that the test left hanging fails when its model closes.
    else
      session.queue = session.queue.then(() => runTurn(session, message, receipt.deliveryId)).catch(() => {});
    return receipt;
  }

  function stream({ lines, events }, query, response) {
    let next = Number(query.get("startIndex"));
    const flush = () => {
      while (next < lines.length) response.write(`${lines[next++]}\n`);
    };
    response.flushHeaders();
    flush();
    if (query.get("follow") === "false") return response.end();
    events.on("line", flush);
    return response.on("close", () => events.off("line", flush));
  }

  const url = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://eve");
    const [id, action] = pathname.split("/").slice(4);
    const body = request.method === "POST" ? await json(request) : {};
    const reply = (status, content = {}) => response.writeHead(status).end(JSON.stringify(content));
    if (request.headers.authorization !== EVE_AUTHORIZATION) return reply(401);
    if (id && !action && Object.keys(body).length === 0) return reply(200);
    const askwire = request.headers["askwire-session"];
    const refusal = eve.answerWith(askwire);
    if (refusal) return reply(refusal, { error: "Not today." });

    let session = sessions.find((each) => (id ? each.id === id : each.receipts.has(body.operationId)));
    if (!id && !session) {
      const fresh = { messages: [], lines: [], receipts: new Map(), events: new EventEmitter() };
      sessions.push((session = { id: `wrun_${++ids}`, askwire, queue: Promise.resolve(), ...fresh }));
    }
    if (action === "stream") return stream(session, searchParams, response);
    if (session.hasEnded) return reply(409, { code: "session_not_active" });
    if (action === "end") session.hasEnded = true;
    if (action === "cancel") session.events.emit("answer");
    return reply(202, action ? {} : accept(session, body));
  });
  return Object.assign(eve, { url });
}
