// Which of a policy's rules hold for an agent on this machine. It reads settings, and never starts an agent.

import { existsSync } from "node:fs";
import type { Agent, Gap, Installation, Machine } from "../agents/agent.ts";
import { gapsOfBlindSpots, promisesIn } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { describeError, InputError } from "../base/errors.ts";
import { findOnPath } from "../base/folders.ts";
import type { Place } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { type LoadedPolicy, loadPolicyFiles } from "../policy/load.ts";
import { type Rule, referTo, singlesOut } from "../policy/rules.ts";

export interface Flaw {
  problem: string;
  mend: string;
  /** The denies and asks that cannot hold because of it. */
  rules: RuleReference[];
}

export interface Holding {
  holding: RuleReference[];
  findings: Flaw[];
}

export interface Diagnosis {
  agent: string;
  name: string;
  /** Its command, or failing that its settings. Absent for an agent that was named but not found. */
  foundAt?: string;
  editor: Holding;
  terminal: Holding;
}

export interface Checked {
  policy: LoadedPolicy;
  /** The command that installs this policy for an agent. */
  installCommand(agent: string): string;
  place: Place;
  machine: Machine;
}

type RuleGap = Gap & { rules?: Rule[] };

export function locateAgent({ id, installer }: Agent, machine: Machine): string | undefined {
  if (!installer) return findOnPath(id, machine.environment);
  const folder = installer.settingsFolder(machine);
  const commands = installer.commands.flatMap((command) => findOnPath(command, machine.environment) ?? []);
  return commands[0] ?? (existsSync(folder) ? folder : undefined);
}

function whyHookFails(argv: string[] | undefined, { policy }: Checked): string | undefined {
  if (!argv) return "its hook is not installed";
  const missing = argv.slice(0, 2).find((file) => !existsSync(file));
  if (missing) return `its hook needs ${missing}, which is gone, so every call is blocked`;
  if (argv.includes("--shadow")) return "its hook is in shadow, and only logs";
  const files = argv.filter((_, index) => argv[index - 1] === "--policy");
  try {
    return loadPolicyFiles(files).hash === policy.hash
      ? undefined
      : `its hook goes by other rules: ${files.join(" + ")}`;
  } catch (error) {
    return `its hook blocks every call, since it cannot load its rules (${describeError(error)})`;
  }
}

function gapsOfHook({ id, name, hook }: Agent, { hookCommand }: Installation, subject: Checked): RuleGap[] {
  if (!hook) return [];
  const problem = whyHookFails(hookCommand, subject);
  if (problem)
    return [{ where: "terminal", categories: "all", problem, mend: `run \`${subject.installCommand(id)}\`` }];
  if (hook.canAsk({}, subject.machine.environment)) return [];
  return [
    {
      where: "terminal",
      problem: `${name} lets no hook ask. A call that a rule singles out for asking is blocked, and one that only a catch-all asks about is left to ${name}`,
      mend: "use it in an editor, behind the proxy",
      rules: promisesIn(subject.policy, subject.place).filter((rule) => rule.verdict === "ask" && !singlesOut(rule)),
    },
  ];
}

function gapsWithoutInstaller({ name, blindSpots }: Dialect): Gap[] {
  const problem = `acp-fx has no hook for ${name}`;
  return [
    ...gapsOfBlindSpots(name, blindSpots).map((gap): Gap => ({ ...gap, where: "editor" })),
    { where: "terminal", categories: "all", problem, mend: "use it in an editor, behind the proxy" },
  ];
}

function gapsOf(agent: Agent, subject: Checked): RuleGap[] {
  const { policy, place, machine } = subject;
  if (!agent.installer) return gapsWithoutInstaller(agent);
  if (process.platform === "win32" && agent.launcher?.canBeMadeToAsk === false)
    return [
      { where: "both", categories: "all", problem: "acp-fx has no hooks on Windows", mend: "run the agent in WSL" },
    ];
  try {
    const inspection = agent.installer.inspect(machine, place, policy);
    const install = `\`${subject.installCommand(agent.id)}\``;
    const withFlags = (gap: Gap): Gap => ({ ...gap, mend: gap.mend.replace(/`acp-fx install \w+`/, () => install) });
    return [...gapsOfHook(agent, inspection, subject), ...inspection.gaps.map(withFlags)];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problem = `its settings cannot be checked: ${error.message.replace(/\.$/, "")}`;
    return [{ where: "both", categories: "all", problem, mend: "mend that file, and run this again" }];
  }
}

function standingWith(gaps: readonly RuleGap[], { policy, place }: Checked): Holding {
  const broken = gaps.map(
    ({ rules, categories = [] }) => rules ?? promisesIn(policy, place, categories === "all" ? undefined : categories),
  );
  const findings = gaps.flatMap(({ problem, mend, categories }, index) => {
    const rules = broken[index]?.map(referTo) ?? [];
    return Array.isArray(categories) && rules.length === 0 ? [] : [{ problem, mend, rules }];
  });
  const holding = promisesIn(policy, place).filter((rule) => !broken.flat().includes(rule));
  return { holding: holding.map(referTo), findings };
}

export function diagnose(agent: Agent, subject: Checked): Diagnosis {
  const gaps = gapsOf(agent, subject);
  return {
    agent: agent.id,
    name: agent.name,
    foundAt: locateAgent(agent, subject.machine),
    editor: standingWith(
      gaps.filter(({ where }) => where !== "terminal"),
      subject,
    ),
    terminal: standingWith(
      gaps.filter(({ where }) => where !== "editor"),
      subject,
    ),
  };
}
