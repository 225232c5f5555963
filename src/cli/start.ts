import { inspect } from "node:util";
import { describeError, errorCode } from "../base/errors.ts";
import { EXIT, masked, say } from "./io.ts";
import { readProxyCommand } from "./proxy-flags.ts";

function fail(error: unknown): void {
  // Commander has already said its piece.
  const isCommanders = errorCode(error)?.startsWith("commander.");
  process.exitCode = isCommanders && (error as { exitCode: number }).exitCode === 0 ? EXIT.ok : EXIT.badInput;
  // By name, since each bundle has its own copy of the class.
  if (error instanceof Error && error.name === "InputError") say(error.message);
  else if (!isCommanders)
    say(`internal error: ${describeError(error)}. Set ACP_FX_DEBUG=1 for the details, and please report it.`);
  if (process.env.ACP_FX_DEBUG) console.error(masked(inspect(error)));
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

// The exit code is only ever set, never forced, so that output still in a pipe is not cut short.
try {
  const args = process.argv.slice(2);
  const proxy = readProxyCommand(args);
  if (proxy) {
    const { govern, record } = await import("./commands/proxy.ts");
    process.exitCode = await (proxy.records ? record : govern)(proxy.agent, proxy.flags);
  } else await (await import("./program.ts")).runProgram(args);
} catch (error) {
  fail(error);
}
