// Checks what `event` and `call` records hold, and a call wherever one is stored.

import { mergeFields } from "../acp/tracker.ts";
import { asArray, asObject, asString, isObject, isOneOf, isStringList, isTooDeep } from "../base/json.ts";
import type { Call, Operation } from "../model/call.ts";
import { ANSWERS, DECIDERS } from "../model/decision.ts";
import type { Content, Happening } from "../model/event.ts";
import type { Ending, PastCall } from "../model/past-call.ts";

const EFFECTS = ["look", "read", "write", "remove", "move"];

const areTexts = (...values: unknown[]): boolean => isStringList(values);
const areTextsOrAbsent = (...values: unknown[]): boolean => isStringList(values.filter((value) => value !== undefined));

function isOperation(value: unknown): value is Operation {
  const { type, script, doubt, shell, category, path, effect, tool, kind, tree, url, subject, why } = asObject(value);
  const { include = [], exclude = [], excludeFolders = [] } = asObject(tree);
  if (!areTextsOrAbsent(doubt, shell, tool, kind) || ![include, exclude, excludeFolders].every(isStringList))
    return false;
  switch (type) {
    case "command":
      return areTexts(script);
    case "path":
      return areTexts(category, path) && isOneOf(EFFECTS, effect);
    case "url":
      return areTexts(url);
    case "named":
      return areTexts(category, subject);
    case "escalation":
      return areTexts(subject);
    default:
      return type === "unknown" && areTexts(category, why);
  }
}

/** Nothing, unless every operation is understood. */
export function toCall(value: unknown): Call | undefined {
  const { kind, title, tool, cwd, isCwdUnsure, isBookkeeping, asksPerson, input, operations } = asObject(value);
  if (!Array.isArray(operations) || operations.length === 0 || !operations.every(isOperation) || isTooDeep(input))
    return undefined;
  return {
    kind: asString(kind) ?? "other",
    title: asString(title) ?? "",
    tool: asString(tool),
    cwd: asString(cwd),
    isCwdUnsure: isCwdUnsure === true || undefined,
    isBookkeeping: isBookkeeping === true || undefined,
    asksPerson: isOneOf(["question", "plan"], asksPerson) ? asksPerson : undefined,
    input: asObject(input),
    operations,
  };
}

function toEnding(value: unknown): Ending | undefined {
  const { type, approval, answer, by } = asObject(value);
  if (type === "ran") return approval === "unknown" ? { type, approval } : { type };
  const isAnswer = type === "answered" && isOneOf(ANSWERS, answer) && isOneOf([...DECIDERS, "agent"], by);
  return isAnswer ? { type, answer, by } : undefined;
}

export function toPastCall(value: unknown): PastCall | undefined {
  const { agent, sessionId, toolCallId, call: givenCall, ending: givenEnding, place } = asObject(value);
  const { workspace, home, roots = [] } = asObject(place);
  const call = toCall(givenCall);
  const ending = toEnding(givenEnding);
  if (!call || !ending || typeof workspace !== "string" || typeof home !== "string" || !isStringList(roots))
    return undefined;
  return {
    agent: asString(agent),
    sessionId: asString(sessionId) ?? "",
    toolCallId: asString(toolCallId) ?? "",
    call,
    ending,
    place: { workspace, home, roots },
  };
}

const toContent = (value: unknown): Content => ({ text: asString(asObject(value).text) ?? "" });

/** `unknown` for an event that a later version added. */
export function toHappening(value: unknown): Happening | "unknown" | undefined {
  if (!isObject(value) || typeof value.sessionId !== "string" || isTooDeep(value)) return undefined;
  const { type, sessionId, speaker, amount, currency } = value;
  const report = {
    sessionId,
    toolCallId: asString(value.toolCallId) ?? "",
    fields: mergeFields({}, asObject(value.fields)),
  };
  switch (type) {
    case "prompt":
      return { type, sessionId, content: asArray(value.content).map(toContent) };
    case "text":
      if (!isOneOf(["user", "agent", "thought"], speaker)) return undefined;
      return { type, sessionId, speaker, content: toContent(value.content) };
    case "proposed":
    case "updated":
      return { type, ...report, status: asString(value.status), output: asString(value.output) ?? "" };
    case "asked":
      return { type, ...report, requestId: asString(value.requestId) ?? "" };
    case "cost":
      if (typeof amount !== "number" || typeof currency !== "string") return undefined;
      return { type, sessionId, amount, currency };
    default:
      return "unknown";
  }
}
