import type { JsonObject } from "../base/json.ts";
import type { Call, ToolCall } from "../model/call.ts";

/** Calls that an agent runs without asking, so that no rule for them is ever consulted. */
export interface BlindSpot {
  categories: readonly string[];
  /** What to change so that it asks, or why nothing can be. */
  mend: string;
}

/** What is particular to one agent. */
export interface Dialect {
  /** What a person types to name it. */
  id: string;
  name: string;
  /** Tried against `agentInfo.name`. */
  recognises: RegExp;
  /** `earlier` is the call as its updates described it, before the request. */
  readCall(toolCall: ToolCall, earlier: ToolCall): Call;
  /** Relative paths resolve against the process's directory, whatever `session/new` says. */
  ignoresSessionCwd?: boolean;
  /** Each update adds to a call's output, where the protocol has it replace the output. */
  appendsOutput?: boolean;
  /** The modes that keep requests coming, the usual one first; or `all`, if modes have no bearing on that. */
  askingModes?: readonly string[] | "all";
  /** Whether an update shows that the call ran. By default `in_progress` and `completed` do. */
  showsRun?(update: JsonObject, toolCall: ToolCall, wasInProgress: boolean): boolean;
  blindSpots: readonly BlindSpot[];
}

export const READ_CATEGORIES = ["read", "list", "glob", "grep", "file_info"];
