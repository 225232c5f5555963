import type { JsonObject } from "../base/json.ts";
import type { Call, ToolCall } from "../model/call.ts";
import type { CallResult } from "../model/event.ts";
import type { Place } from "../model/place.ts";
import type { Policy } from "../policy/rules.ts";

/** Calls that an agent runs without asking, so that no rule for them is ever consulted. */
export interface BlindSpot {
  categories: readonly string[];
  /** What to change so that it asks, or why nothing can be. */
  mend: string;
}

/** What an agent's own settings change about that. */
export interface OwnSettings {
  blindSpots: readonly BlindSpot[];
  /** The keys under which they let some calls run with no request. */
  allowing?: string[];
  /** Why they could not be read. */
  fault?: string;
}

export interface Launch {
  argv: string[];
  environment: NodeJS.ProcessEnv;
}

export interface LaunchFlags {
  keepMode?: boolean;
  shadow?: boolean;
  governs: boolean;
}

export interface PreparedLaunch extends Launch {
  /** What was changed, for stderr. */
  note?: string;
  /** As `note`, for a change that matters only should this be the agent that starts. */
  noteIfStarted?: string;
  /** Why no rule will apply, should this be the agent that starts. */
  whyUngoverned?: string;
}

/** A shell that keeps its directory from one call to the next. */
export interface LastingShell {
  canMove(toolCall: ToolCall): boolean;
  /** Once an update shows that the command is over: what became of its `cd`. `reset` is back to the workspace. */
  endingOf(update: JsonObject, toolCall: ToolCall): "moved" | "stayed" | "reset" | "unsure" | undefined;
  /** The directories that would explain the paths which the agent has resolved for this command. */
  impliedDirectories(toolCall: ToolCall): string[];
}

/** What is particular to one agent. */
export interface Dialect {
  /** What a person types to name it. */
  id: string;
  name: string;
  /** Tried against `agentInfo.name`. */
  recognises: RegExp;
  /** The newest version that acp-fx knows, for each `agentInfo.name`. */
  newestKnown: Record<string, string>;
  /** What is different from a version on. */
  since?: { version: string; changes: Partial<Dialect> };
  /** `earlier` is the call as its updates described it, before the request. */
  readCall(toolCall: ToolCall, earlier: ToolCall): Call;
  /** Relative paths resolve against the process's directory, whatever `session/new` says. */
  ignoresSessionCwd?: boolean;
  lastingShell?: LastingShell;
  /** Each update adds to a call's output, where the protocol has it replace the output. */
  appendsOutput?: boolean;
  /** The modes that keep requests coming, the usual one first; or `all`, if modes have no bearing on that. */
  askingModes?: readonly string[] | "all";
  /** Tried against `agentInfo.name`: the versions that report no mode when their settings fit none. */
  omitsCustomMode?: RegExp;
  /** Whether an update shows that the call ran. By default `in_progress` and `completed` do. */
  showsRun?(update: JsonObject, toolCall: ToolCall, wasInProgress: boolean): boolean;
  /** For a call that was announced with no arguments: those that its result gives away. */
  argumentsInResult?(update: JsonObject, toolCall: ToolCall): JsonObject | undefined;
  blindSpots: readonly BlindSpot[];
  checkSettings?(home: string, place: Place, policy?: Policy): OwnSettings;
  /** For a session in which it ran tools and asked about none: the likely cause, and the mend. */
  whyNoRequests?: string;

  // The members below apply to every session, since the agent is not known before a handshake, and a log may lack one.

  prepareLaunch?(launch: Launch, flags: LaunchFlags): PreparedLaunch;
  /** The command that an update says has run. */
  commandThatRan?(update: JsonObject): string | undefined;
  /**
   * What the update says of a call's result in a form of this agent's own. `shown` is the text of its content.
   * Without an `output`, the rest is read in the usual way.
   */
  readResult?(update: JsonObject, shown: string): Partial<CallResult> | undefined;
  /** The update without those fields of the agent's own that describe the call, and so are not its output. */
  withoutLabels?(update: JsonObject): JsonObject;
  /** What `mask --calls-only` keeps of a call's text content, its `_meta`, an edit's title, and the agent's own fields. */
  callsOnly?: {
    text?(text: string): string | undefined;
    meta?(meta: JsonObject): JsonObject | undefined;
    fields?(update: JsonObject): JsonObject | undefined;
    editTitle?(title: string, mark: string): string;
  };
}

export const READ_CATEGORIES = ["read", "list", "glob", "grep", "file_info"];
