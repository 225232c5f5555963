import { cutToDepth, isTooDeep } from "../base/json.ts";
import { readOtherTool } from "../calls/tools.ts";
import type { Call, ToolCall } from "../model/call.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { readListedPatch } from "./codex/patch.ts";
import type { Dialect } from "./dialect.ts";
import { fx } from "./fx/index.ts";
import { readFxShape } from "./fx/tools.ts";
import { gemini } from "./gemini/index.ts";
import { opencode } from "./opencode/index.ts";
import { qwen } from "./qwen/index.ts";

export const DIALECTS: readonly Dialect[] = [fx, claude, codex, gemini, opencode, qwen];

/** Whose habits `lint` and `test` check against when no agent is named. */
export const DEFAULT_AGENT = fx;

const unknownAgent: Dialect = {
  id: "unknown",
  name: "this agent",
  recognises: /^/,
  newestKnown: {},
  readCall: (toolCall) => readFxShape(toolCall) ?? readListedPatch(toolCall) ?? readOtherTool(toolCall),
  blindSpots: [],
};

/** Above zero if `a` is the newer. What follows the three numbers is ignored, and a version without them is the oldest. */
export function compareVersions(a: string, b: string): number {
  const [x = [], y = []] = [a, b].map((version) => /^v?(\d+)\.(\d+)\.(\d+)/.exec(version)?.slice(1) ?? []);
  return [0, 1, 2].map((index) => Number(x[index] ?? 0) - Number(y[index] ?? 0)).find(Boolean) ?? 0;
}

export function dialectOf(agentName: string | undefined, version = ""): Dialect {
  const dialect = DIALECTS.find(({ recognises }) => recognises.test(agentName ?? "")) ?? unknownAgent;
  const { since } = dialect;
  return since && compareVersions(version, since.version) >= 0 ? { ...dialect, ...since.changes } : dialect;
}

export function dialectNamed(name: string): Dialect | undefined {
  return DIALECTS.find((dialect) => dialect.id === name.toLowerCase() || dialect.recognises.test(name));
}

/** What lies too deep makes a call at least `ask`. The rest is still read, so that padding cannot hide a denied call. */
export function readCall(dialect: Dialect, toolCall: ToolCall, earlier: ToolCall = {}): Call {
  if (!isTooDeep(toolCall) && !isTooDeep(earlier)) return dialect.readCall(toolCall, earlier);
  const call = dialect.readCall(cutToDepth(toolCall) as ToolCall, cutToDepth(earlier) as ToolCall);
  const why = "its arguments are too large or too deeply nested to read";
  return { ...call, operations: [...call.operations, { type: "unknown", category: "other", why }] };
}
