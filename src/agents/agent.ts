// All that is particular to one agent. Its folder gives one `Agent`, and `registry.ts` lists it.

import type { JsonObject } from "../base/json.ts";
import type { Call, ToolCall } from "../model/call.ts";
import type { HookReply } from "../model/hook.ts";
import type { AgentFiles, Place } from "../model/place.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import type { Dialect, Launch } from "./dialect.ts";
import type { RuleReader } from "./rule-reader.ts";
import type { TranscriptReader } from "./transcript.ts";
import type { Trial } from "./trial.ts";

export interface Agent extends Dialect {
  files: AgentFiles;
  /** The names under which it is found on the PATH. */
  commands: readonly string[];
  settingsFolder(machine: Machine): string;
  hook?: Hook;
  /** Absent for an agent that has no way to report every call. */
  launcher?: Launcher;
  /** For an agent that only its own settings can make ask about every call. */
  gate?: Gate;
  state(machine: Machine): AgentState;

  // These are loaded on demand, since neither a hook nor a proxy needs them.

  installer?(): Promise<{ installer: Installer }>;
  readers?(): Promise<{ transcripts?: TranscriptReader; rules?: RuleReader }>;
  /** Absent for an agent that `doctor --live` cannot start. */
  trial?(): Promise<{ trial: Trial }>;
}

export interface Gate {
  /** As a launcher's. */
  program: RegExp;
  /** Tried against a whole command line, for a shell that starts the agent. */
  line: RegExp;
  /**
   * Reads the settings as the agent does when it starts in `folder`. What it gives says, for a session's place, why a
   * deny would not hold there and how to mend that. `isCovered` is true of the denies that something else enforces.
   */
  check(
    machine: Machine,
    folder: string,
    policy: Policy,
  ): (place: Place, isCovered: (deny: Rule) => boolean) => string | undefined;
}

/** What an agent must be able to write in a sandbox. */
export interface AgentState {
  folders: string[];
  /** What it must not: its permission settings and hooks, wherever its variables have moved them. */
  settings: string[];
  /** Files, with their text, that it makes among those settings if they are missing, and does not start without. */
  needs?: Record<string, string>;
  /** In every mode in which it asks, it runs its commands in a sandbox. */
  hasOwnSandbox?: boolean;
}

export interface HookCall {
  sessionId: string;
  /** The id that the call has over ACP, or empty. */
  toolCallId: string;
  /** Where the agent's shell stands, and its relative paths start. */
  cwd?: string;
  /** The call as the editor is to show it. */
  toolCall: ToolCall;
  call: Call;
}

export interface Hook {
  /** Nothing for an event at which no call waits. Throws an InputError at a payload that it does not understand. */
  read(payload: JsonObject): HookCall | undefined;
  /** The text for stdout. */
  write(reply: HookReply, payload: JsonObject): string;
  /** Whether the hook can have the agent ask the person about this call. */
  canAsk(payload: JsonObject, environment: NodeJS.ProcessEnv): boolean;
  /** It starts hooks in a shell whose start-up files may print, which spoils a reply on stdout. */
  blocksByExitCode?: true;
  /** It takes the reason for a block from stdout alone. */
  ignoresStderr?: true;
  /** Its payloads have no id. Over ACP it announces each call before its hook reports it. */
  omitsCallId?: true;
  /** Whether a payload is its own, though it came to another agent's hook. */
  claims?(payload: JsonObject): boolean;
  /** Once one hook has blocked a call, it runs no other. */
  stopsAtFirstBlock?: true;
  /** Whether a call in its transcript is of a kind for which it runs no hook. */
  neverSees?(call: { id: string; toolCall: ToolCall }): boolean;
  /** Its calls have `isRespelt`. */
  respellsNames?: true;
  /** The folder in which the agent was started, if it tells. */
  findWorkspace(payload: JsonObject, environment: NodeJS.ProcessEnv): string | undefined;
}

export interface Machine {
  home: string;
  environment: NodeJS.ProcessEnv;
}

export interface LaunchTools extends Machine {
  /** The argv of a hook that calls back to the proxy. Absent where there can be no socket. */
  hookCommand?: string[];
  /** Writes a file that lasts as long as the proxy, and returns its path. */
  keepFile(name: string, text: string): string;
}

export interface Launcher {
  /** Tried against the program or package that a command line starts, with `/` between folders and no version. */
  program: RegExp;
  /** It can be made to send a request for every call. */
  canBeMadeToAsk: boolean;
  /** Whether this machine's settings keep our hook from running. */
  forbidsHook?(): boolean;
  usesHook: boolean;
  /** `program` names the file or package that starts. Absent where the agent can be started as it is. */
  start?(launch: Launch, tools: LaunchTools, program: string): Launch & { whyUngoverned?: string };
  /** The parameters with which to open or reopen a session. */
  openSession?(params: JsonObject, how: { hookCommand?: string[]; madeToAsk: boolean; version: string }): JsonObject;
  /** What to check when a call runs that was never reported. */
  whenSilent: string;
  /** Said with a hook's question, where the answer will also count for leaving the agent's sandbox. */
  sandboxNote?: string;
}

/** `text` is absent where the file is to be removed. */
export interface FileChange {
  file: string;
  text?: string;
  /** It is a note of acp-fx's own, and no setting to show. */
  isReceipt?: boolean;
}

export interface Gap {
  /** Whether it shows behind the proxy, in a terminal, or in both. */
  where: "editor" | "terminal" | "both";
  problem: string;
  mend: string;
  /** The categories whose rules do not hold because of it, or `all`. Absent if it gets round no one rule. */
  categories?: readonly string[] | "all";
}

export interface Installation {
  /** The argv of the hook that `install` put in place. A managed hook comes before the user's own. */
  hookCommand?: string[];
  /** That hook is in the machine's managed settings. */
  isManaged?: boolean;
  /** When `install` last changed it, in milliseconds. `describeHook` works out this and the next. */
  since?: number;
  /** The audit log that it writes to. */
  auditFile?: string;
  gaps: Gap[];
}

/** These only read. The caller shows the changes, and makes them. */
export interface Setup {
  install(machine: Machine, hookCommand: string[], policy: Policy): { changes: FileChange[]; notes: string[] };
  uninstall(machine: Machine): FileChange[];
}

export interface Installer extends Setup {
  /** For `--managed`: the settings of the whole machine, which no project or user can override. */
  managed?: Setup;
  inspect(machine: Machine, place: Place, policy: Policy): Installation;
}
