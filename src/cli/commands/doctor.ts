import { statSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { promisesIn } from "../../agents/blind-spots.ts";
import { locateAgent } from "../../agents/recognise.ts";
import { AGENT_IDS, AGENTS, requireAgent } from "../../agents/registry.ts";
import { InputError, withFile } from "../../base/errors.ts";
import { isFolder } from "../../base/folders.ts";
import { quoteWord } from "../../calls/commands.ts";
import { jsonReport } from "../../report/json.ts";
import { doctorText, sandboxText } from "../../report/setup.ts";
import type { Diagnosis } from "../../setup/doctor.ts";
import { diagnose, gapsOfDeadRules, installedPolicyFiles } from "../../setup/doctor.ts";
import { previewSandbox } from "../../setup/sandbox.ts";
import { readTime } from "../ages.ts";
import { EXIT, print, say } from "../io.ts";
import { loadPolicyAndWarn, placeFrom } from "../policies.ts";
import { thisMachine } from "./install.ts";

interface DoctorFlags {
  policy?: string[];
  agent?: string[];
  workspace?: string;
  live?: boolean;
  check?: boolean;
  since?: string;
  audit?: string[];
  format: "text" | "json";
}

export async function doctor(flags: DoctorFlags): Promise<number> {
  const [place, machine] = [placeFrom(flags), thisMachine()];
  const wanted = flags.agent?.map(requireAgent) ?? AGENTS.filter((one) => locateAgent(one, machine));
  const files = flags.policy ?? (await installedPolicyFiles(wanted, machine, place));
  if (files.length === 0) throw new InputError("doctor needs rules, and no hook is installed. Add --policy FILE.");
  if (!flags.policy) say(`checking the installed policy, ${files.join(" + ")}`);
  const policy = loadPolicyAndWarn(files);
  const policyFlags = files.map((file) => `--policy ${quoteWord(file)}`).join(" ");
  const installCommand = (agent: string): string => `acp-fx install ${agent} ${policyFlags}`;
  const subject = { policy, place, machine, installCommand };
  const since = flags.since === undefined ? undefined : readTime(flags.since, "--since");
  const logs = (flags.audit ?? []).map((log) => resolve(log));
  for (const log of logs) withFile(log, "read", () => statSync(log));
  if (flags.live && !isFolder(place.workspace))
    throw new InputError(`${place.workspace}: a trial needs a folder to start in. Check --workspace.`);
  // A trial's temporary files go at an exit, which a signal would skip.
  for (const signal of flags.live ? (["SIGINT", "SIGTERM", "SIGHUP"] as const) : [])
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const ofPolicy = gapsOfDeadRules(subject);
  const agents: Diagnosis[] = [];
  for (const agent of wanted) {
    if (flags.live && agent.trial) say(`trying ${agent.name}…`);
    agents.push(await diagnose(agent, subject, ofPolicy, { live: flags.live, since, logs }));
  }
  const holds = agents.length > 0 && agents.every(({ editor, terminal }) => editor.holds && terminal.holds);
  const sandbox = await previewSandbox(subject);

  const aboutAgents =
    agents.length > 0
      ? doctorText(agents, promisesIn(policy, place).length)
      : `No agent was found, on the PATH or by its settings. Name one with --agent: ${AGENT_IDS}.\n`;
  await print(
    flags.format === "json" ? jsonReport({ holds, agents, sandbox }) : `${aboutAgents}\n${sandboxText(sandbox)}`,
  );
  return flags.check && !holds ? EXIT.failed : EXIT.ok;
}
