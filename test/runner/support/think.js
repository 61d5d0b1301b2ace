/** Asks the scripted model for its next move: `{say}`, or `{call, input}`. */
export async function think(modelUrl, messages, toolNames) {
  const tools = toolNames.map((name) => ({ function: { name } }));
  const response = await fetch(`${modelUrl}/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ messages, tools }),
  });
  const { content, tool_calls } = JSON.parse(/^data: ([^\n]*)/.exec(await response.text())[1]).choices[0]
    .delta;
  const called = tool_calls?.[0].function;
  return called ? { call: called.name, input: JSON.parse(called.arguments) } : { say: content };
}

export async function callTool({ url, headers }, name, input) {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      ...headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  return response.text();
}
