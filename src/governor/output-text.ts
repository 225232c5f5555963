// Where an update carries a tool's output, and how to put other text in its place.

import { textContent } from "../acp/messages.ts";
import { isFinal, type TrackedCall } from "../acp/tracker.ts";
import { AGENTS } from "../agents/registry.ts";
import { asArray, asObject, asString, type JsonObject, stringsIn } from "../base/json.ts";

export interface Output {
  /** The tool call's id, or the terminal's. */
  source: string;
  /** The text that an editor shows. */
  shown: string;
  /** Other strings that came with it: raw fields, metadata, diffs. */
  extra: string[];
  final: boolean;
}

const DESCRIBING_KEYS = [
  "sessionUpdate",
  "toolCallId",
  "terminalId",
  "title",
  "name",
  "kind",
  "status",
  "locations",
  "rawInput",
];

const fromBase64 = (data: unknown): string => Buffer.from(asString(data) ?? "", "base64").toString();

function extraStrings(update: JsonObject, items: JsonObject[]): string[] {
  const unlabelled = AGENTS.reduce((rest, dialect) => dialect.withoutLabels?.(rest) ?? rest, update);
  const rest = Object.entries({ ...unlabelled, content: undefined });
  const blocks = items.map(({ type: _type, content, ...item }) => [
    item,
    asObject(content).type === "text" ? [] : content,
  ]);
  const raw = stringsIn(update.rawOutput).length === 0 && update.rawOutput ? JSON.stringify(update.rawOutput) : [];
  return stringsIn([
    rest.filter(([key]) => !DESCRIBING_KEYS.includes(key)).map(([, value]) => value),
    blocks,
    raw,
  ]).filter(Boolean);
}

const itemsOf = ({ content }: JsonObject): JsonObject[] => (content ? [content].flat().map(asObject) : []);

/** The text that an editor shows for a tool call's update. */
export function shownText(update: JsonObject): string {
  return itemsOf(update)
    .flatMap(({ content }) => (asObject(content).type === "text" ? (asString(asObject(content).text) ?? []) : []))
    .join("\n");
}

export function outputOf(update: JsonObject, call: TrackedCall | undefined): Output | undefined {
  const tag = update.sessionUpdate;
  if (tag === "terminal_output_chunk" || tag === "terminal_update") {
    const shown = fromBase64(update.data ?? asObject(update.output).data);
    return shown
      ? { source: asString(update.terminalId) ?? "", shown, extra: [], final: tag === "terminal_update" }
      : undefined;
  }
  if (tag !== "tool_call" && tag !== "tool_call_update" && tag !== "tool_call_content_chunk") return undefined;
  // Before a call starts, its content describes what it is about to do. A refused call has no output.
  const isPreview =
    call?.status === "pending" &&
    (tag === "tool_call" || update.rawInput !== undefined) &&
    update.rawOutput === undefined;
  if (isPreview || (call?.refused && update.status === "failed")) return undefined;

  const shown = shownText(update);
  const extra = extraStrings(
    update,
    itemsOf(update).filter(({ type }) => type !== "terminal"),
  );
  const final = isFinal(update.status);
  return shown || extra.length > 0 ? { source: asString(update.toolCallId) ?? "", shown, extra, final } : undefined;
}

/** The update with `shown` as all of its output. Fields that are not known to be harmless are dropped. */
export function withOutput(update: JsonObject, shown: string, raw: string): JsonObject {
  const data = Buffer.from(shown).toString("base64");
  if (update.sessionUpdate === "terminal_output_chunk") return { ...update, data, _meta: undefined };
  if (update.sessionUpdate === "terminal_update") return { ...update, output: { data }, _meta: undefined };
  const kept = Object.fromEntries(Object.entries(update).filter(([key]) => DESCRIBING_KEYS.includes(key)));
  if (update.sessionUpdate === "tool_call_content_chunk") return { ...kept, content: textContent(shown) };
  const terminals = asArray(update.content).filter((item) => asObject(item).type === "terminal");
  const content = [...terminals, ...(shown ? [textContent(shown)] : [])];
  return {
    ...kept,
    content: content.length > 0 ? content : undefined,
    rawOutput: update.rawOutput === undefined ? undefined : raw,
  };
}

/** One text from several updates. An agent that does not append may send all so far each time. */
export function joinShown(outputs: readonly Output[], appends = false): string {
  const isRepeated = (text: string, next = ""): boolean =>
    !appends && next.length > text.length && next.startsWith(text);
  return outputs.map(({ shown }, index) => (isRepeated(shown, outputs[index + 1]?.shown) ? "" : shown)).join("");
}
