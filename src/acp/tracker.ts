import { setBounded } from "../base/bounded.ts";
import { asString, canonicalJson, isObject, type JsonObject } from "../base/json.ts";
import type { ToolCall } from "../model/call.ts";

export interface TrackedCall {
  fields: ToolCall;
  status: string;
  announced: boolean;
  /** A permission request has been made for it. */
  asked: boolean;
  /** That request ended in anything but an allow. */
  refused: boolean;
  /** It has been reported as having run without leave. */
  reported: boolean;
  isClaimed?: true;
}

export interface CallTracker {
  /** Applies a `tool_call` or `tool_call_update`. */
  update(update: JsonObject, nullClears: boolean): { call: TrackedCall; before: ToolCall; previousStatus: string };
  /** Applies a permission request. Only frames that came before it are known. */
  request(toolCall: JsonObject, nullClears: boolean): { call: TrackedCall; earlier: ToolCall };
  get(toolCallId: string): TrackedCall | undefined;
  /** The id of the call that a hook means by these arguments. Each call is given once, the oldest first. */
  claim(rawInput: unknown): string | undefined;
}

const FINAL_STATUSES = new Set(["completed", "failed", "cancelled"]);
const REMEMBERED_CALLS = 1000;

const FIELD_CHECKS: Record<keyof ToolCall, (value: unknown) => boolean> = {
  toolCallId: (value) => typeof value === "string",
  title: (value) => typeof value === "string",
  name: (value) => typeof value === "string",
  kind: (value) => typeof value === "string",
  // An empty list or object erases nothing: some agents send one where they have nothing new to say.
  content: (value) => Array.isArray(value) && value.length > 0,
  locations: (value) => Array.isArray(value) && value.length > 0,
  rawInput: (value) => value !== undefined && value !== null && !(isObject(value) && Object.keys(value).length === 0),
  _meta: isObject,
};

export const isFinal = (status: unknown): boolean => FINAL_STATUSES.has(status as string);

export function mergeFields(fields: ToolCall, update: JsonObject, nullClears = false): ToolCall {
  const merged: JsonObject = { ...fields };
  for (const [key, isUsable] of Object.entries(FIELD_CHECKS)) {
    if (isUsable(update[key])) merged[key] = update[key];
    else if (nullClears && update[key] === null) merged[key] = undefined;
  }
  // An update's `_meta` says what is new, and need not repeat what the call is.
  if (fields._meta && isObject(update._meta)) merged._meta = { ...fields._meta, ...update._meta };
  return merged;
}

/** A command that lives on in the background goes on printing after its call has ended. */
const isLateOutput = (
  call: TrackedCall,
  { sessionUpdate, title, name, kind, rawInput, content }: JsonObject,
): boolean =>
  sessionUpdate === "tool_call_update" &&
  call.status === "completed" &&
  call.announced &&
  content !== undefined &&
  (title ?? name ?? kind ?? rawInput) === undefined;

/** The tool calls of one session. Agents reuse ids, so a finished call never lends its arguments to the next. */
export function createCallTracker(): CallTracker {
  const calls = new Map<string, TrackedCall>();
  const begin = (toolCallId: string | undefined): TrackedCall => {
    const call = { fields: {}, status: "pending", announced: false, asked: false, refused: false, reported: false };
    if (toolCallId === undefined) return call;
    calls.delete(toolCallId);
    setBounded(calls, toolCallId, call, REMEMBERED_CALLS);
    return call;
  };

  return {
    update(update, nullClears) {
      const toolCallId = asString(update.toolCallId) ?? "";
      const announces = update.sessionUpdate === "tool_call";
      const known = calls.get(toolCallId);
      const status = known && isLateOutput(known, update) ? undefined : asString(update.status);
      // An agent may announce a command only after the request for it, which is not a new call.
      const isNew =
        !known ||
        (isFinal(known.status)
          ? announces || (status !== undefined && !isFinal(status))
          : announces && (known.announced || known.refused));
      const call = isNew ? begin(toolCallId) : known;
      const { fields: before, status: previousStatus } = call;
      call.announced ||= announces;
      call.status = status ?? call.status;
      const fields = mergeFields(call.fields, update, nullClears);
      call.fields = isFinal(call.status) ? { ...fields, content: undefined } : fields;
      return { call, before, previousStatus };
    },
    request(toolCall, nullClears) {
      const toolCallId = asString(toolCall.toolCallId);
      const known = toolCallId === undefined ? undefined : calls.get(toolCallId);
      const call = known && !known.asked && !isFinal(known.status) ? known : begin(toolCallId);
      const earlier = call.fields;
      call.fields = mergeFields(earlier, toolCall, nullClears);
      call.asked = true;
      return { call, earlier };
    },
    get: (toolCallId) => calls.get(toolCallId),
    claim(rawInput) {
      const waiting = [...calls.values()].filter((call) => !call.isClaimed && !call.asked && !isFinal(call.status));
      // Another hook may have changed the arguments.
      const call =
        waiting.find(({ fields }) => canonicalJson(fields.rawInput ?? {}) === canonicalJson(rawInput)) ?? waiting[0];
      if (call) call.isClaimed = true;
      return call?.fields.toolCallId;
    },
  };
}
