import { homedir } from "node:os";
import type { Dialect } from "../../agents/dialect.ts";
import { locateAgent } from "../../agents/recognise.ts";
import { AGENTS, DEFAULT_AGENT, findAgent } from "../../agents/registry.ts";
import { lintPolicy } from "../../authoring/lint.ts";
import { InputError } from "../../base/errors.ts";
import { loadPolicyFiles } from "../../policy/load.ts";
import { jsonReport } from "../../report/json.ts";
import { lintText } from "../../report/lint.ts";
import { EXIT, print } from "../io.ts";

function agentNamed(name: string): Dialect {
  const dialect = findAgent(name);
  if (!dialect)
    throw new InputError(
      `--agent "${name}" is not a known agent. Give one of ${AGENTS.map(({ id }) => id).join(", ")}.`,
    );
  return dialect;
}

export async function lint(
  files: string[],
  flags: { agent?: string[]; base?: string[]; format: "text" | "json" },
): Promise<number> {
  const isInUse = locateAgent(DEFAULT_AGENT, { home: homedir(), environment: process.env }) !== undefined;
  const agents = flags.agent?.map(agentNamed) ?? (isInUse ? [DEFAULT_AGENT] : []);
  const { layers: base } = loadPolicyFiles(flags.base ?? []);
  const findings = loadPolicyFiles(files).layers.flatMap((layer) => lintPolicy(layer, agents, base));
  await print(flags.format === "json" ? jsonReport({ findings }) : lintText(findings));
  return findings.some(({ code }) => code === "dead-rule") ? EXIT.failed : EXIT.ok;
}
