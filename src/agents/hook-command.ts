// A hook's argv as the shell text that an agent's settings hold, and back.
import { quoteWord } from "../calls/commands.ts";

/** An agent runs the call when its hook times out. A person may take hours, and the hook gives up first. */
export const PROXY_HOOK_SECONDS = 24 * 3600;
export const TERMINAL_HOOK_SECONDS = 600;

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
