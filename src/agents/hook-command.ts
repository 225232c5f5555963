// A hook's argv as the shell text that an agent's settings hold, and back.
import type * as ChildProcess from "node:child_process";
import { statSync } from "node:fs";
import { lazyPackage } from "../base/lazy.ts";
import { defaultAuditLog } from "../base/own-files.ts";
import { quoteWord } from "../calls/commands.ts";
import type { Installation } from "./agent.ts";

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
export const COULD_NOT_RUN = "acp-fx could not run its hook, so the call is blocked. Run acp-fx doctor.";
/** Exit code 2 with a message blocks. After any other failure, such as a missing Node, the agent would run the call. */
const FAIL_CLOSED = ` || { [ $? = 2 ] || echo '${COULD_NOT_RUN}' >&2; exit 2; }`;

export function shellTextOf(argv: readonly string[]): string {
  return argv.map(quoteWord).join(" ") + (argv.includes("--shadow") ? "" : FAIL_CLOSED) + MARK;
}

/** Nothing for a command that is not ours. */
export function argvOf(text: unknown): string[] | undefined {
  if (typeof text !== "string" || !text.endsWith(MARK)) return undefined;
  const words =
    text
      .slice(0, -MARK.length)
      .replace(FAIL_CLOSED, "")
      .match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
}

/** The first of `files` that exists dates the hook. */
export function describeHook(hookCommand: string[] | undefined, ...files: string[]): Omit<Installation, "gaps"> {
  if (!hookCommand) return {};
  const [since] = files.flatMap((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? []);
  const auditFile = hookCommand.find((_, index) => hookCommand[index - 1] === "--audit") ?? defaultAuditLog();
  return { hookCommand, since, auditFile };
}
