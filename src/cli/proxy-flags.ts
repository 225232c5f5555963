// A proxy starts with every editor session, so its command line is tried first, without the other commands.
import { Command, CommanderError, Option } from "commander";
import { InputError } from "../base/errors.ts";
import type { ProxyFlags } from "../live/run.ts";

export interface ProxyCommand {
  records: boolean;
  agent: string[];
  flags: ProxyFlags & { output?: string };
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addGovernFlags(command: Command): Command {
  const sandboxFlag = new Option(
    "--sandbox <kind>",
    "run the agent inside the policy's file rules: os insists, auto warns if it cannot (default: none)",
  ).choices(["os", "auto", "none"]);
  return command
    .option("--policy <file>", "govern by these rules; repeat it to layer files", collect)
    .option("--gateway", "govern by the Agentic Control Plane; with --policy, the stricter wins")
    .option("--reviewer <url>", "let a model at this OpenAI-compatible API allow what no rule decided")
    .option("--reviewer-model <name>", "that model; its key goes in ACP_FX_REVIEWER_KEY")
    .option("--reviewer-timeout <seconds>", "how long to wait for it, each of two tries (default: 15)")
    .option("--unattended", "reject what would go to the person")
    .option("--shadow", "log verdicts, but leave every answer to the person")
    .option("--audit <file>", "the audit log (default: ~/.local/state/acp-fx/audit.jsonl)")
    .option("--keep-mode", "start the agent as it is, and let modes that do not ask pass with a warning")
    .option("--agent <name>", "which agent the command starts, if it is a script of your own")
    .addOption(sandboxFlag)
    .option("--no-mask", "write exact bytes, secrets included");
}

export function addRecordFlags(command: Command): Command {
  return addGovernFlags(
    command.option("-o, --output <path>", "a new file, or a folder (default: ~/.local/state/acp-fx/recordings)"),
  );
}

function readFlags(args: string[], records: boolean): ProxyCommand["flags"] | undefined {
  const command = (records ? addRecordFlags : addGovernFlags)(new Command());
  command.exitOverride().configureOutput({ outputError() {} });
  try {
    const { operands, unknown } = command.parseOptions(args);
    return operands.length + unknown.length === 0 ? command.opts() : undefined;
  } catch (error) {
    if (error instanceof CommanderError) return undefined;
    throw error;
  }
}

/** Nothing, if this is no proxy's command line, or a mistaken one that the whole program should explain. */
export function readProxyCommand(args: string[]): ProxyCommand | undefined {
  const records = args[0] === "record";
  if (!records && !args[0]?.startsWith("-")) return undefined;
  const separator = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(records ? 1 : 0, separator);
  const flags = readFlags(own, records);
  if (!flags) return undefined;
  // In `--audit --shadow`, the file is missing. Taking the flag for it would change how the session is governed.
  const isFlag = (value: unknown): boolean => typeof value === "string" && /^-./.test(value) && own.includes(value);
  if (Object.values(flags).flat().some(isFlag)) return undefined;
  const [empty] = Object.entries(flags).find(([, value]) => [value].flat().includes("")) ?? [];
  if (empty === "agent") return undefined;
  if (empty && !empty.startsWith("reviewer")) throw new InputError(`--${empty} is given an empty path. Name a file.`);
  return { records, agent: args.slice(separator + 1), flags };
}
