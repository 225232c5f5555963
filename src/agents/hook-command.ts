// A hook's argv as the shell text that an agent's settings hold, and back.

import type * as ChildProcess from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { findOnPath } from "../base/folders.ts";
import { lazyPackage } from "../base/lazy.ts";
import { defaultAuditLog } from "../base/own-files.ts";
import { quoteWord } from "../calls/commands.ts";
import type { Installation, Machine } from "./agent.ts";
import { valuesOfFlag } from "./launch-settings.ts";

/** An agent runs the call when its hook times out. A person may take hours, and the hook gives up first. */
export const PROXY_HOOK_SECONDS = 24 * 3600;
export const TERMINAL_HOOK_SECONDS = 600;

/** Holds the hash of the policy of a proxy that has a hook of its own in this agent, and so can ask the person. */
export const PROXY_POLICY_VARIABLE = "ACP_FX_PROXY_POLICY";

const childProcess = lazyPackage<typeof ChildProcess>("node:child_process");

/** For an agent that starts hooks with `bash -c`. After any other output it would miss an ask, and run the call. */
export const isBashQuiet = (env: NodeJS.ProcessEnv): boolean =>
  !env.BASH_ENV ||
  childProcess().spawnSync("bash", ["-c", ":"], { env, stdio: ["ignore", "pipe", "ignore"] }).stdout?.length === 0;

const MARK = " # acp-fx";
/** An upgrade may move Node or acp-fx. Then the one on the PATH stands in. */
const OR_FROM_PATH = `; if [ ! -f "$2" ]; then shift 2; acp-fx "$@"; elif [ -x "$1" ]; then "$@"; else shift; node "$@"; fi`;

/** Where an installed hook is kept. */
export interface HookHome {
  file: string;
  /** It then takes no program from the PATH or from NODE_OPTIONS, which a project can set. */
  isManaged?: boolean;
}

export function whyBlocked(home?: HookHome): string {
  const mend = home
    ? `To mend: install Node and acp-fx, and run acp-fx install again. Or remove its hook from ${home.file}`
    : "To mend: install Node and acp-fx, and start the agent again.";
  return `acp-fx could not run its hook, so the call is blocked. ${mend}`;
}

/** `asReply` is for an agent that takes the reason for a block from stdout alone. */
export function shellTextOf(argv: readonly string[], home?: HookHome, asReply?: (reason: string) => string): string {
  const words = argv.map(quoteWord).join(" ");
  const start = !home ? words : home.isManaged ? `NODE_OPTIONS= ${words}` : `set -- ${words}${OR_FROM_PATH}`;
  // Exit code 2 with a message blocks. After any other failure, such as a missing Node, the agent would run the call.
  const why = asReply ? quoteWord(asReply(whyBlocked(home))) : `${quoteWord(whyBlocked(home))} >&2`;
  const failClosed = ` || { [ $? = 2 ] || echo ${why}; exit 2; }`;
  return start + (argv.includes("--shadow") ? "" : failClosed) + MARK;
}

/** Nothing for a command that is not ours. */
export function argvOf(text: unknown): string[] | undefined {
  if (typeof text !== "string" || !text.trimEnd().endsWith(MARK)) return undefined;
  const all: string[] = text.replace(/^(set --|NODE_OPTIONS=) /, "").match(/(?:'[^']*'|\\'|[^\s';])+|;/g) ?? [];
  const end = all.findIndex((word) => word === ";" || word === "||" || word === "#");
  return all.slice(0, end).map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
}

/** The argv that runs today, for a hook that turns to the PATH for what has gone. */
export function withStandIns([node = "", main = "", ...rest]: string[], { environment }: Machine): string[] {
  const orFromPath = (file: string, name: string): string =>
    existsSync(file) ? file : (findOnPath(name, environment) ?? file);
  return [orFromPath(node, "node"), orFromPath(main, "acp-fx"), ...rest];
}

export const turnsToPath = (text: unknown): boolean => String(text).includes(OR_FROM_PATH);

/** The first of `files` that exists dates the hook. */
export function describeHook(hookCommand: string[] | undefined, ...files: string[]): Omit<Installation, "gaps"> {
  if (!hookCommand) return {};
  const [since] = files.flatMap((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? []);
  const [auditFile = defaultAuditLog()] = valuesOfFlag(hookCommand, "--audit");
  return { hookCommand, since, auditFile };
}
