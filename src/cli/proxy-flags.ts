// A proxy starts with every editor session, so its command line is read without loading commander. This table
// serves both that and `--help`.
import { parseArgs } from "node:util";
import { InputError } from "../base/errors.ts";
import type { ProxyFlags } from "../live/run.ts";

interface Flag {
  syntax: string;
  help: string;
  repeats?: boolean;
}

export const OUTPUT_FLAG: Flag = {
  syntax: "-o, --output <path>",
  help: "a new file, or a folder (default: ~/.local/state/acp-fx/recordings)",
};

export const GOVERN_FLAGS: readonly Flag[] = [
  { syntax: "--policy <file>", help: "govern by these rules; repeat it to layer files", repeats: true },
  { syntax: "--gateway", help: "govern by the Agentic Control Plane; with --policy, the stricter wins" },
  { syntax: "--unattended", help: "reject what would go to the person" },
  { syntax: "--shadow", help: "log verdicts, but leave every answer to the person" },
  { syntax: "--audit <file>", help: "the audit log (default: ~/.local/state/acp-fx/audit.jsonl)" },
  { syntax: "--keep-mode", help: "leave FX_PERMISSION_MODE alone, and let modes that do not ask pass with a warning" },
  { syntax: "--no-mask", help: "write exact bytes, secrets included" },
];

export interface ProxyCommand {
  records: boolean;
  agent: string[];
  flags: ProxyFlags & { output?: string };
}

function readFlags(args: string[], table: readonly Flag[]): Record<string, unknown> | undefined {
  const options = table.map(({ syntax, repeats = false }) => {
    const [, short, name = "", value] = /^(?:-(\w), )?--([\w-]+)( <)?/.exec(syntax) ?? [];
    return [name, { type: value ? "string" : "boolean", multiple: repeats, ...(short && { short }) }] as const;
  });
  try {
    return parseArgs({ args, options: Object.fromEntries(options) }).values;
  } catch {
    return undefined;
  }
}

/** Nothing, if this is no proxy's command line, or one that commander should explain. */
export function readProxyCommand(args: string[]): ProxyCommand | undefined {
  const records = args[0] === "record";
  const separator = args.indexOf("--");
  if (!records && !args[0]?.startsWith("-")) return undefined;
  const values = readFlags(
    args.slice(records ? 1 : 0, separator === -1 ? undefined : separator),
    records ? [OUTPUT_FLAG, ...GOVERN_FLAGS] : GOVERN_FLAGS,
  );
  if (!values) return undefined;
  const empty = Object.keys(values).find((name) => [values[name]].flat().includes(""));
  if (empty) throw new InputError(`--${empty} is given an empty path. Name a file.`);
  const flags = { ...values, keepMode: values["keep-mode"] === true, mask: values["no-mask"] !== true };
  return { records, agent: separator === -1 ? [] : args.slice(separator + 1), flags };
}
