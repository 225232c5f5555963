// A scripted model on loopback, for the four agents' APIs. A conversation plays the script that the last "[[name]]" of
// its user messages names, so a subagent gets its own from the prompt that starts it.
import { once } from "node:events";
import { createServer } from "node:http";

export interface ModelCall {
  tool: string;
  /** Text makes it a freeform call. */
  input: object | string;
  namespace?: string;
}
/** One reply: a call, some text, or a call worked out from the results so far. */
export type Step = ModelCall | string | ((results: Map<string, string>) => ModelCall);

const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const events = (items) =>
  items.map((item) => `${item.type ? `event: ${item.type}\n` : ""}data: ${textOf(item)}\n\n`).join("");

const anthropic = {
  read({ messages = [], tools = [] }) {
    const blocks = messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]));
    const results = blocks.flatMap((block) => (block.tool_use_id ? [[block.tool_use_id, block.content]] : []));
    return { said: blocks.map(({ text }) => text), hasTools: tools.length > 0, results };
  },
  write({ call, text, id }, { model, stream }, url) {
    if (url.includes("count_tokens")) return { input_tokens: 1 };
    const block = call ? { type: "tool_use", id, name: call.tool, input: call.input } : { type: "text", text };
    const stop_reason = call ? "tool_use" : "end_turn";
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, usage };
    if (!stream) return { ...message, content: [block], stop_reason };
    const delta = call ? { type: "input_json_delta", partial_json: textOf(call.input) } : { type: "text_delta", text };
    return events([
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: "" }) } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ]);
  },
};

const google = {
  read({ contents = [], tools = [] }) {
    const parts = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
    const results = parts.flatMap(({ functionResponse: result }) => (result ? [[result.id, result.response]] : []));
    return { said: parts.map(({ text }) => text), hasTools: tools.some((tool) => tool.functionDeclarations), results };
  },
  write({ call, text, id }, _body, url) {
    if (url.includes("countTokens")) return { totalTokens: 1 };
    const parts = [call ? { functionCall: { id, name: call.tool, args: call.input } } : { text }];
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    const reply = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata };
    return url.includes("streamGenerateContent") ? events([reply]) : reply;
  },
};

function readOpenAi({ input, messages = input ?? [], tools, text }) {
  return {
    said: messages.filter(({ role, type }) => role === "user" || type === "agent_message").map(textOf),
    hasTools: Boolean(tools?.length || messages.some((message) => message.tools?.length)) && !text?.format,
    results: messages
      .filter(({ role, type }) => role === "tool" || type?.endsWith("call_output"))
      .map((message) => [message.call_id ?? message.tool_call_id, message.output ?? message.content]),
  };
}

const responses = {
  read: readOpenAi,
  write({ call, text, id }) {
    const named = call && { call_id: id, name: call.tool, namespace: call.namespace };
    let item: object = { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
    if (typeof call?.input === "string") item = { type: "custom_tool_call", ...named, input: call.input };
    else if (call) item = { type: "function_call", ...named, arguments: textOf(call.input) };
    return events([
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
    ]);
  },
};

const chat = {
  read: readOpenAi,
  write({ call, text, id }, { stream }) {
    if (!stream)
      return { id, choices: [{ index: 0, message: { role: "assistant", content: text }, finish_reason: "stop" }] };
    const chunk = (delta, finish_reason) => ({
      id,
      object: "chat.completion.chunk",
      model: "mock",
      choices: [{ index: 0, delta, finish_reason }],
    });
    const said = call
      ? {
          tool_calls: [
            { index: 0, id, type: "function", function: { name: call.tool, arguments: textOf(call.input) } },
          ],
        }
      : { content: text };
    return events([chunk({ role: "assistant", ...said }, null), chunk({}, call ? "tool_calls" : "stop"), "[DONE]"]);
  },
};

function apiOf(url: string) {
  if (url.includes("/messages")) return anthropic;
  if (url.endsWith("/responses")) return responses;
  return url.endsWith("/chat/completions") ? chat : google;
}

/** A call's id is `SCRIPT_STEP`. `results` holds what the model was told of each. */
export async function serveModel(scripts: Record<string, Step[]>) {
  const played = new Map<string, number>();
  const results = new Map<string, string>();
  const fetched: string[] = [];
  let count = 0;
  let heard = "";

  function nextReply({ said, hasTools, results: told }) {
    heard += said.join("\n");
    for (const [id, result] of told) results.set(id, textOf(result));
    // A request with no tools is the agent's own business, such as a title.
    const name = hasTools ? [...said.join("\n").matchAll(/\[\[(\w+)\]\]/g)].at(-1)?.[1] : undefined;
    const index = played.get(name) ?? 0;
    played.set(name, index + 1);
    const step = scripts[name]?.[index] ?? "Done.";
    if (typeof step === "string") return { text: step, id: `text_${++count}` };
    return { call: typeof step === "function" ? step(results) : step, id: `${name}_${index}` };
  }

  const server = createServer(async (request, response) => {
    if (request.url.startsWith("/page")) fetched.push(request.url);
    if (request.method !== "POST")
      return response.writeHead(request.url.startsWith("/page") ? 200 : 404).end("A page.");
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const api = apiOf(request.url);
    const reply = api.write(nextReply(api.read(body)), body, request.url);
    response.setHeader("content-type", typeof reply === "string" ? "text/event-stream" : "application/json");
    return response.end(textOf(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    fetched,
    /** All that the model was told in the person's name. */
    heard: () => heard,
    /** All that the model was told of a script's calls. */
    toldOf: (name: string) =>
      [...results].flatMap(([id, text]) => (new RegExp(`(^|__)${name}_\\d+$`).test(id) ? text : [])).join("\n"),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
