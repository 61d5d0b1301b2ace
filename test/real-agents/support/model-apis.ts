import { randomUUID } from "node:crypto";

// Each API reads a request as a turn, and writes a move as the events of a stream.

const textOf = (content) =>
  typeof content === "string"
    ? content
    : (content ?? []).map((part) => part.text ?? textOf(part.content)).join("\n");

const turnOf = (tools, messages, isModels, result) => ({
  tools,
  result: textOf(result),
  news: messages
    .slice(messages.findLastIndex(isModels) + 1)
    .map((message) => textOf(message.content ?? message.output))
    .join("\n"),
  transcript: JSON.stringify(messages),
});

const isAssistants = ({ role }) => role === "assistant";

export const anthropic = {
  read: ({ tools = [], messages }) =>
    turnOf(
      tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
      messages,
      isAssistants,
      messages.flatMap(({ content }) => content).findLast(({ type }) => type === "tool_result")?.content,
    ),
  write({ say, tool, input, id }, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${randomUUID()}`,
      type: "message",
      role: "assistant",
      model,
      content: [],
      usage,
    };
    const [block, delta] = tool
      ? [
          { type: "tool_use", id, name: tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: say },
        ];
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openAiChat = {
  read: ({ tools = [], messages }) =>
    turnOf(
      tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
      messages,
      isAssistants,
      messages.findLast(({ role }) => role === "tool")?.content,
    ),
  write({ say, tool, input, id }, { model }) {
    const chunk = (choice) => ({ id: "chat", model, created: 0, choices: [{ index: 0, ...choice }] });
    const call = tool && { name: tool.name, arguments: JSON.stringify(input) };
    const delta = tool
      ? { tool_calls: [{ index: 0, id, type: "function", function: call }] }
      : { content: say };
    return [
      chunk({ delta: { role: "assistant", ...delta } }),
      chunk({ delta: {}, finish_reason: tool ? "tool_calls" : "stop" }),
    ];
  },
  ending: "data: [DONE]\n\n",
};

export const openAiResponses = {
  read: ({ tools = [], input }) =>
    turnOf(
      tools
        .flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool)
        .map(({ name, type, namespace, parameters }) => ({
          name: name ?? type,
          namespace,
          schema: parameters,
        })),
      input,
      (item) => isAssistants(item) || item.type === "function_call",
      input.findLast(({ type }) => type === "function_call_output")?.output,
    ),
  write({ say, tool, input, id }) {
    const { name, namespace } = tool ?? {};
    const item = tool
      ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] };
    const response = { id: `resp_${randomUUID()}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};
