import { promisesIn } from "../../agents/blind-spots.ts";
import { AGENTS, requireAgent } from "../../agents/registry.ts";
import { quoteWord } from "../../calls/commands.ts";
import { jsonReport } from "../../report/json.ts";
import { doctorText, sandboxText } from "../../report/setup.ts";
import { diagnose, locateAgent } from "../../setup/doctor.ts";
import { previewSandbox } from "../../setup/sandbox.ts";
import { EXIT, print } from "../io.ts";
import { loadPolicyAndWarn, placeFrom } from "../policies.ts";
import { thisMachine } from "./install.ts";

interface DoctorFlags {
  policy: string[];
  agent?: string[];
  workspace?: string;
  format: "text" | "json";
}

export async function doctor(flags: DoctorFlags): Promise<number> {
  const [policy, place, machine] = [loadPolicyAndWarn(flags.policy), placeFrom(flags), thisMachine()];
  const policyFlags = flags.policy.map((file) => `--policy ${quoteWord(file)}`).join(" ");
  const installCommand = (agent: string): string => `acp-fx install ${agent} ${policyFlags}`;
  const wanted = flags.agent?.map(requireAgent) ?? AGENTS.filter((one) => locateAgent(one, machine));
  const subject = { policy, place, machine, installCommand };
  const agents = wanted.map((integration) => diagnose(integration, subject));
  const sandbox = await previewSandbox(subject);

  const known = AGENTS.map(({ id }) => id).join(", ");
  const aboutAgents =
    agents.length > 0
      ? doctorText(agents, promisesIn(policy, place).length)
      : `No agent was found, on the PATH or by its settings. Name one with --agent: ${known}.\n`;
  await print(flags.format === "json" ? jsonReport({ agents, sandbox }) : `${aboutAgents}\n${sandboxText(sandbox)}`);
  return EXIT.ok;
}
