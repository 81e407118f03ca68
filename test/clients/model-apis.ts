// The least of each maker's streaming API that its client accepts. `tools` gives the tools on offer, `results`
// the tool results so far as the model sees them, and `events` an answer that makes `call`, or else ends the turn.
const textOf = (content) => (Array.isArray(content) ? content.map(textOfBlock).join("") : content);
/** Claude Code answers a search for tools with a `tool_reference` block for each match. */
const textOfBlock = ({ text, tool_name }) => text ?? (tool_name ? `${tool_name}\n` : "");
const DONE = "Done.";

export const anthropicMessages = {
  path: /\/v1\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools,
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textOf(content)),
  events(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: DONE },
        ];
    const message = {
      id: `msg_${call?.id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openaiResponses = {
  path: /\/v1\/responses$/,
  tools: ({ tools = [] }) =>
    tools.flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool),
  results: ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => textOf(output)),
  events(call) {
    const { id, name, namespace, args } = call ?? {};
    const item = call
      ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: DONE }] };
    return [
      { type: "response.created", response: { id: "1" } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: "1" } },
    ];
  },
};

export const chatCompletions = {
  path: /\/v1\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => tool.function),
  results: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
  events(call) {
    const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const delta = call
      ? { tool_calls: [{ index: 0, id: call.id, type: "function", function: called }] }
      : { content: DONE };
    return [
      { id: "1", model: "scripted", choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }] },
    ];
  },
};

export const geminiContent = {
  path: /:streamGenerateContent/,
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => functionResponse?.response ?? [])
      .map(({ output, error }) => output ?? error),
  events(call) {
    const part = call ? { functionCall: { id: call.id, name: call.name, args: call.args } } : { text: DONE };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
