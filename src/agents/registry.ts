import { InputError } from "../base/errors.ts";
import { cutToDepth, isTooDeep } from "../base/json.ts";
import { compareVersions } from "../base/text.ts";
import { readOtherTool } from "../calls/tools.ts";
import type { Call, ToolCall } from "../model/call.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { readListedPatch } from "./codex/patch.ts";
import { copilot } from "./copilot/index.ts";
import type { Dialect } from "./dialect.ts";
import { fx } from "./fx/index.ts";
import { readFxShape } from "./fx/tools.ts";
import { gemini } from "./gemini/index.ts";
import { opencode } from "./opencode/index.ts";
import { qwen } from "./qwen/index.ts";

export const AGENTS: readonly Agent[] = [fx, claude, codex, gemini, opencode, copilot, qwen];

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

export function dialectOf(agentName: string | undefined, version = ""): Dialect {
  const dialect = AGENTS.find(({ recognises }) => recognises.test(agentName ?? "")) ?? unknownAgent;
  const { since } = dialect;
  return since && compareVersions(version, since.version) >= 0 ? { ...dialect, ...since.changes } : dialect;
}

/** By its id, or by the name that it gives itself. */
export const findAgent = (name: string): Agent | undefined =>
  AGENTS.find(({ id, recognises }) => id === name.toLowerCase() || recognises.test(name));

export const AGENT_IDS = AGENTS.map(({ id }) => id).join(", ");

/** For a name that a person typed. */
export function requireAgent(name: string): Agent {
  const agent = findAgent(name);
  if (!agent) throw new InputError(`"${name}" is not a known agent. Give one of ${AGENT_IDS}.`);
  return agent;
}

/** What lies too deep makes a call at least `ask`. The rest is still read, so that padding cannot hide a denied call. */
export function readCall(dialect: Dialect, toolCall: ToolCall, earlier: ToolCall = {}): Call {
  if (!isTooDeep(toolCall) && !isTooDeep(earlier)) return dialect.readCall(toolCall, earlier);
  const call = dialect.readCall(cutToDepth(toolCall) as ToolCall, cutToDepth(earlier) as ToolCall);
  const why = "its arguments are too large or too deeply nested to read";
  return { ...call, operations: [...call.operations, { type: "unknown", category: "other", why }] };
}
