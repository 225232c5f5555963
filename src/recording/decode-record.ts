// Reads the records of a session file.

import * as v from "valibot";
import { SIDES } from "../acp/frames.ts";
import { mergeFields } from "../acp/tracker.ts";
import { fromBuffer } from "../base/bytes.ts";
import { asObject, isOneOf, isTooDeep, type JsonObject, lookUp } from "../base/json.ts";
import type { Happening } from "../model/event.ts";
import { HOOK_OUTCOMES } from "../model/hook.ts";
import {
  DECISION,
  DISK_FINDINGS,
  FLAG,
  JSON_OBJECT,
  LABEL,
  maybe,
  OVERSIGHT,
  readStored,
  type Stored,
  TEXTS,
  TRANSCRIBED_CALL,
  upgradeDecision,
} from "../model/stored.ts";
import type { SessionRecord } from "./records.ts";

export const HEADER = v.object({
  /** The agent's argv. Empty for an import. */
  command: v.fallback(TEXTS, []),
  cwd: LABEL,
  home: v.fallback(v.string(), "/"),
  pathFlavour: v.fallback(v.picklist(["posix", "windows"]), "posix"),
  protectedPaths: v.fallback(TEXTS, []),
  /** ISO 8601. Empty where an imported log has no clock. */
  startedAt: LABEL,
  masked: v.fallback(v.boolean(), false),
  /** Set by `import --workspace`: it stands in for every session's `cwd`. */
  workspace: maybe(v.string()),
  /** Set for a log from the editor's side of acp-fx: the only calls that are known to have run unasked. */
  reportedUnasked: maybe(TEXTS),
  /** The model that reviewed calls, if one did. */
  reviewer: maybe(v.string()),
});

const CONTENT = v.fallback(v.object({ text: LABEL }), { text: "" });
const FIELDS = v.pipe(
  v.fallback(JSON_OBJECT, {}),
  v.transform((fields) => mergeFields({}, fields)),
);
const ABOUT_CALL = { sessionId: v.string(), toolCallId: LABEL, fields: FIELDS, subagent: maybe(v.string()) };

/** The events that a transcript gives. */
const EVENT = v.variant("type", [
  v.object({ type: v.literal("prompt"), sessionId: v.string(), content: v.fallback(v.array(CONTENT), []) }),
  v.object({
    type: v.literal("text"),
    sessionId: v.string(),
    speaker: v.picklist(["user", "agent", "thought"]),
    content: CONTENT,
    subagent: maybe(v.string()),
  }),
  v.object({ type: v.literal("proposed"), ...ABOUT_CALL, status: maybe(v.string()), output: LABEL }),
  v.object({ type: v.literal("updated"), ...ABOUT_CALL, status: maybe(v.string()), output: LABEL }),
  v.object({ type: v.literal("asked"), ...ABOUT_CALL, requestId: LABEL }),
  v.object({ type: v.literal("cost"), sessionId: v.string(), amount: v.number(), currency: v.string() }),
]);
const EVENT_TYPES = EVENT.options.map(({ entries }) => entries.type.literal);

/** In a file, `raw` is called `data`. */
const RAW = v.pipe(
  v.instance(Uint8Array),
  v.transform((data) => fromBuffer(Buffer.from(data.buffer, data.byteOffset, data.length))),
);

/** The fields of each type of record, besides `type` and `t`. */
export const RECORDS = {
  /** `held` means that the other side did not get the frame as it came; what it got, if anything, is a `sent` record. */
  frame: v.object({ from: v.picklist(SIDES), raw: RAW, held: FLAG, unterminated: FLAG }),
  sent: v.object({ to: v.picklist(SIDES), raw: RAW }),
  stderr: v.object({ raw: RAW }),
  decision: v.pipe(DECISION, v.transform(upgradeDecision<Stored<typeof DECISION>>)),
  paths: DISK_FINDINGS,
  oversight: OVERSIGHT,
  hook: v.object({ id: v.number(), agent: v.string(), raw: RAW }),
  "hook-end": v.object({ id: v.number(), outcome: v.picklist(HOOK_OUTCOMES), reason: maybe(v.string()) }),
  /** What an agent's own transcript says, where there were no frames. */
  event: v.object({
    event: v.pipe(
      EVENT,
      v.transform((event): Happening => event),
    ),
  }),
  /** The call that the event before it is about, and what became of it. */
  call: TRANSCRIBED_CALL,
  gap: v.object({ reason: LABEL }),
  exit: v.object({ code: maybe(v.number()), signal: maybe(v.string()) }),
};

export const toHeader = (body: JsonObject): Stored<typeof HEADER> => v.parse(HEADER, body);

/** `unknown` for a type that a later version added; nothing for a known type with the wrong shape. */
export function toRecord(body: JsonObject): SessionRecord | "unknown" | undefined {
  const { type, t, data, event } = body;
  const schema = lookUp<v.GenericSchema<unknown, object>>(RECORDS, String(type));
  if (type === "event" && (typeof asObject(event).sessionId !== "string" || isTooDeep(event))) return undefined;
  if (!schema || (type === "event" && !isOneOf(EVENT_TYPES, asObject(event).type))) return "unknown";
  body.raw = data;
  const fields = readStored(schema, body);
  return fields && (Object.assign(fields, { type, t: Number(t) || 0 }) as SessionRecord);
}
