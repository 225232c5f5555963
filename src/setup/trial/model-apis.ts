// The APIs that agents speak to their models, as far as a script needs them.
import type { ModelCall } from "../../agents/trial.ts";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";

export interface Conversation {
  /** In the person's name. */
  said: unknown[];
  hasTools: boolean;
  /** What came of each call, by its id. */
  results: [id: unknown, result: unknown][];
}

export interface Reply {
  id: string;
  call?: ModelCall;
  text?: string;
}

interface Api {
  read(body: JsonObject): Conversation;
  /** Text is a stream of events. */
  write(reply: Reply, body: JsonObject, url: string): string | object;
}

export const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const objectsIn = (list: unknown): JsonObject[] => asArray(list).map(asObject);
const fromUser = (messages: unknown): JsonObject[] => objectsIn(messages).filter(({ role }) => role === "user");

function events(...items: unknown[]): string {
  const heading = ({ type }: JsonObject): string => (type ? `event: ${type}\n` : "");
  return items.map((item) => `${heading(asObject(item))}data: ${asText(item)}\n\n`).join("");
}

const anthropic: Api = {
  read({ messages, tools }) {
    const blocks = fromUser(messages).flatMap(({ content }) =>
      Array.isArray(content) ? objectsIn(content) : { text: content },
    ) as JsonObject[];
    return {
      said: blocks.map(({ text }) => text),
      hasTools: asArray(tools).length > 0,
      results: blocks.filter((block) => block.tool_use_id).map((block) => [block.tool_use_id, block.content]),
    };
  },
  write({ call, text, id }, { model, stream }, url) {
    if (url.includes("count_tokens")) return { input_tokens: 1 };
    const block = call ? { type: "tool_use", id, name: call.tool, input: call.input } : { type: "text", text };
    const stop_reason = call ? "tool_use" : "end_turn";
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, usage };
    if (!stream) return { ...message, content: [block], stop_reason };
    const delta = call ? { type: "input_json_delta", partial_json: asText(call.input) } : { type: "text_delta", text };
    return events(
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: "" }) } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    );
  },
};

const google: Api = {
  read({ contents, tools }) {
    const parts = fromUser(contents).flatMap(({ parts }) => objectsIn(parts));
    return {
      said: parts.map(({ text }) => text),
      hasTools: objectsIn(tools).some((tool) => tool.functionDeclarations),
      results: objectsIn(parts.flatMap((part) => part.functionResponse ?? [])).map(({ id, response }) => [
        id,
        response,
      ]),
    };
  },
  write({ call, text, id }, _body, url) {
    if (url.includes("countTokens")) return { totalTokens: 1 };
    const parts = [call ? { functionCall: { id, name: call.tool, args: call.input } } : { text }];
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    const reply = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata };
    return url.includes("streamGenerateContent") ? events(reply) : reply;
  },
};

function readOpenAi(body: JsonObject): Conversation {
  const messages = objectsIn(body.messages ?? body.input);
  return {
    said: messages.filter(({ role, type }) => role === "user" || type === "agent_message"),
    hasTools: [body, ...messages].some(({ tools }) => asArray(tools).length > 0) && !asObject(body.text).format,
    results: messages
      .filter(({ role, type }) => role === "tool" || asText(type).endsWith("call_output"))
      .map((message) => [message.call_id ?? message.tool_call_id, message.output ?? message.content]),
  };
}

const responses: Api = {
  read: readOpenAi,
  write({ call, text, id }) {
    const named = call && { call_id: id, name: call.tool, namespace: call.namespace };
    let item: object = { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
    if (typeof call?.input === "string") item = { type: "custom_tool_call", ...named, input: call.input };
    else if (call) item = { type: "function_call", ...named, arguments: asText(call.input) };
    return events(
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
    );
  },
};

const chat: Api = {
  read: readOpenAi,
  write({ call, text, id }, { stream }) {
    const called = call && { name: call.tool, arguments: asText(call.input) };
    const said = call ? { tool_calls: [{ index: 0, id, type: "function", function: called }] } : { content: text };
    const [message, finish_reason] = [{ role: "assistant", ...said }, call ? "tool_calls" : "stop"];
    if (!stream) return { id, choices: [{ index: 0, message, finish_reason }] };
    const chunk = (choice: object): object => ({
      id,
      object: "chat.completion.chunk",
      model: "mock",
      choices: [{ index: 0, ...choice }],
    });
    return events(chunk({ delta: message, finish_reason: null }), chunk({ delta: {}, finish_reason }), "[DONE]");
  },
};

export function apiAt(url: string): Api {
  if (url.includes("/messages")) return anthropic;
  if (url.endsWith("/responses")) return responses;
  return url.endsWith("/chat/completions") ? chat : google;
}
