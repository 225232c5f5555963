import { inspect } from "node:util";
import { describeError, errorCode } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { refuseFirstRequests } from "../live/refusal.ts";
import { EXIT, masked, say } from "./io.ts";
import { readProxyCommand } from "./proxy-flags.ts";

/** Nothing, where Commander has printed the help or the version. */
function explain(error: unknown): string | undefined {
  const [code = "", message] = [errorCode(error), error instanceof Error ? error.message : ""];
  if (/^commander\.(help|version)/.test(code)) return undefined;
  if (code.startsWith("commander.")) return `${message.replace(/^error: /, "").replaceAll("\n", " ")} (see --help)`;
  // By name, since each bundle has its own copy of the class.
  if (error instanceof Error && error.name === "InputError") return message;
  return `internal error: ${describeError(error)}. Set ACP_FX_DEBUG=1 for the details, and please report it.`;
}

function fail(error: unknown): string | undefined {
  const why = explain(error);
  process.exitCode = why === undefined && (error as { exitCode: number }).exitCode === 0 ? EXIT.ok : EXIT.badInput;
  if (why !== undefined) say(why);
  if (process.env.ACP_FX_DEBUG) console.error(masked(inspect(error)));
  return why;
}

process.stderr.on("error", () => {});
process.stdout.on("error", (error) => {
  // A reader that has gone, as with `| head`, is a quiet end. A full disk is not.
  if (errorCode(error) === "EPIPE" || errorCode(error) === "ECONNRESET") return;
  say(`cannot write the output: ${describeError(error)}.`);
  process.once("exit", () => (process.exitCode = EXIT.badInput));
});
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

const args = process.argv.slice(2);
// The exit code is only ever set, never forced, so that output still in a pipe is not cut short.
try {
  const proxy = readProxyCommand(args);
  if (proxy) {
    const { govern, record } = await import("./commands/proxy.ts");
    process.exitCode = await (proxy.records ? record : govern)(proxy.agent, proxy.flags);
  } else await (await import("./program.ts")).runProgram(args);
} catch (error) {
  const why = fail(error);
  // An unknown command may be a misspelt `record`, or an agent with no `--` before it.
  const mayBeEditor = /^(record$|fake$|-)/.test(args[0] ?? "") || errorCode(error) === "commander.unknownCommand";
  if (why !== undefined && mayBeEditor) await refuseFirstRequests(printable(masked(why)));
}
