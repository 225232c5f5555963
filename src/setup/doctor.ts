// Which of a policy's rules hold for an agent on this machine. It goes by settings and by the past, and by a trial if asked.

import { existsSync } from "node:fs";
import type { Agent, Gap, Installation, Machine } from "../agents/agent.ts";
import { gapsOfBlindSpots, promisesIn } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { valuesOfFlag } from "../agents/launch-settings.ts";
import { locateAgent } from "../agents/recognise.ts";
import { findDeadRules } from "../authoring/dead-rules.ts";
import { describeError, InputError } from "../base/errors.ts";
import { defaultAuditLog } from "../base/own-files.ts";
import { count } from "../base/text.ts";
import { quoteWord } from "../calls/commands.ts";
import type { Place } from "../model/place.ts";
import { normalisePlace } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { isStricter } from "../model/verdict.ts";
import { OutOfBudget } from "../pattern/budget.ts";
import { type LoadedPolicy, loadPolicyFiles } from "../policy/load.ts";
import { type Rule, referTo, singlesOut } from "../policy/rules.ts";
import { SEARCH_STEPS } from "../proof/diff.ts";
import type { Past } from "./past.ts";
import { checkPast } from "./past.ts";
import type { TrialResult } from "./trial/live.ts";
import { tryAgent } from "./trial/live.ts";

export interface Flaw {
  problem: string;
  mend: string;
  /** The denies and asks that cannot hold because of it. */
  rules: RuleReference[];
  /** It was seen to happen, or read from settings, or a trial could not tell. */
  source: "seen" | "read" | "untried";
}

export interface Holding {
  /** Nothing was found that gets round a rule. */
  holds: boolean;
  /** What `holding` rests on: a trial just now, calls of the past, or settings alone. */
  evidence: "trial" | "past" | "settings";
  trial?: TrialResult;
  holding: RuleReference[];
  findings: Flaw[];
}

export interface Diagnosis {
  agent: string;
  name: string;
  /** Its command, or failing that its settings. Absent for an agent that was named but not found. */
  foundAt?: string;
  /** Absent with no hook to date it, or no transcripts that can be read. */
  past?: Past;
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

export interface Measures {
  live?: boolean;
  /** From when calls count, if not from the install. */
  since?: number;
  /** More audit logs than the hook's and the default one. */
  logs: string[];
}

export type RuleGap = Gap & { rules?: Rule[]; source?: Flaw["source"] };
type Way = "editor" | "terminal";

const policyFilesIn = (argv: string[] = []): string[] => valuesOfFlag(argv, "--policy");

/** The files that the first of these agents' hooks goes by. */
export async function installedPolicyFiles(
  agents: readonly Agent[],
  machine: Machine,
  place: Place,
): Promise<string[]> {
  for (const agent of agents) {
    const { installer } = (await agent.installer?.()) ?? {};
    const files = policyFilesIn(installer?.inspect(machine, place, { layers: [] }).hookCommand);
    if (files.length > 0) return files;
  }
  return [];
}

function whyHookFails(argv: string[] | undefined, { policy }: Checked): string | undefined {
  if (!argv) return "its hook is not installed";
  const missing = argv.slice(0, 2).find((file) => !existsSync(file));
  if (missing) return `its hook needs ${missing}, which is gone, so every call is blocked`;
  if (argv.includes("--shadow")) return "its hook is in shadow, and only logs";
  const files = policyFilesIn(argv);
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

async function inspect(agent: Agent, subject: Checked): Promise<Installation & { gaps: RuleGap[] }> {
  const { policy, place, machine } = subject;
  if (!agent.installer) return { gaps: gapsWithoutInstaller(agent) };
  if (process.platform === "win32" && agent.launcher?.canBeMadeToAsk === false) {
    const problem = "acp-fx has no hooks on Windows";
    return { gaps: [{ where: "both", categories: "all", problem, mend: "run the agent in WSL" }] };
  }
  const { installer } = await agent.installer();
  try {
    const inspection = installer.inspect(machine, place, policy);
    const install = `\`${subject.installCommand(agent.id)}\``;
    const withFlags = (gap: Gap): Gap => ({ ...gap, mend: gap.mend.replace(/`acp-fx install \w+`/, () => install) });
    return { ...inspection, gaps: [...gapsOfHook(agent, inspection, subject), ...inspection.gaps.map(withFlags)] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problem = `its settings cannot be checked: ${error.message.replace(/\.$/, "")}`;
    return { gaps: [{ where: "both", categories: "all", problem, mend: "mend that file, and run this again" }] };
  }
}

/** A deny or an ask that something looser always overrides holds for no agent. */
export function gapsOfDeadRules({ policy, place }: Checked): RuleGap[] {
  const [promised, budget] = [promisesIn(policy, place), { steps: SEARCH_STEPS }];
  const mend = `run \`acp-fx policy lint ${policy.layers.map(({ file }) => quoteWord(file)).join(" ")}\``;
  try {
    const dead = policy.layers.flatMap((layer, index) => {
      const own = new Set(layer.rules);
      const open = promised.filter((rule) => own.has(rule) && !rule.exact);
      return [...findDeadRules({ layers: policy.layers.slice(0, index + 1) }, open, normalisePlace(place), budget)];
    });
    const rules = dead
      .filter(
        ({ rule, shadows }) => shadows.length === 0 || shadows.some((one) => isStricter(rule.verdict, one.verdict)),
      )
      .map(({ rule }) => rule);
    const problem = `the policy has ${count(rules.length, "rule")} that can never decide`;
    return rules.length > 0 ? [{ where: "both", problem, mend, rules }] : [];
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return [{ where: "both", problem: "the policy is too large to search for rules that can never decide", mend }];
  }
}

const FIND_SWITCH = "look for a setting, a variable, or a flag in an alias or a wrapper script that turns hooks off";

function gapsOfPast({ name }: Agent, past: Past | undefined, ofCause: string): RuleGap[] {
  if (!past || past.missed.length === 0) return [];
  const problem = `${name} ran ${count(past.calls - past.seen, "call")} that acp-fx did not judge`;
  const mend = `${ofCause}, and restart the sessions that were open at the install. Then leave the old calls out with --since`;
  return [{ where: "terminal", categories: "all", problem, mend, source: "seen" }];
}

function gapsOfTrial(where: Way, trial: TrialResult | undefined, ofCause: string): RuleGap[] {
  if (!trial || trial.outcome === "held" || "isAbsent" in trial) return [];
  if (trial.outcome !== "failed") {
    const problem = `${trial.outcome === "unclear" ? "the trial did not show that denies hold" : "not tried"}: ${trial.why}`;
    return [
      {
        where,
        categories: "all",
        problem,
        mend: "mend that and try again, or go by `doctor` without --live",
        source: "untried",
      },
    ];
  }
  const ran = Object.entries(trial.calls).flatMap(([call, outcome]) => (outcome === "ran" ? call : []));
  const problem = `in the trial, it ran the denied ${ran.join(", ")}`;
  return [{ where, categories: "all", problem, mend: ofCause, source: "seen" }];
}

function holdingWith(gaps: readonly RuleGap[], { policy, place }: Checked): Omit<Holding, "evidence"> {
  const broken = gaps.map(
    ({ rules, categories = [] }) => rules ?? promisesIn(policy, place, categories === "all" ? undefined : categories),
  );
  const findings = gaps.flatMap(({ problem, mend, categories, source = "read" }, index) => {
    const rules = broken[index]?.map(referTo) ?? [];
    return Array.isArray(categories) && rules.length === 0 ? [] : [{ problem, mend, rules, source }];
  });
  const lost = new Set(broken.flat());
  const holding = promisesIn(policy, place).filter((rule) => !lost.has(rule));
  const holds = lost.size === 0 && !gaps.some(({ categories }) => categories === "all");
  return { holds, holding: holding.map(referTo), findings };
}

/** `ofPolicy` are the gaps that every agent has. */
export async function diagnose(
  agent: Agent,
  subject: Checked,
  ofPolicy: RuleGap[],
  measures: Measures,
): Promise<Diagnosis> {
  const { machine, place } = subject;
  const { hookCommand, auditFile, since: installedAt, gaps: ofSettings } = await inspect(agent, subject);
  const since = measures.since ?? installedAt;
  const logs = [defaultAuditLog(), auditFile ?? [], measures.logs].flat();
  const past = agent.hook && since !== undefined ? await checkPast(agent, machine, since, logs) : undefined;

  async function holdingIn(way: Way): Promise<Holding> {
    const trying = { way, machine, workspace: place.workspace, policyFiles: policyFilesIn(hookCommand) };
    const trial = measures.live ? await tryAgent(agent, trying) : undefined;
    const read = [...ofSettings, ...ofPolicy].filter(({ where }) => where === way || where === "both");
    const mend = read.find(({ categories }) => categories === "all")?.mend ?? FIND_SWITCH;
    const here = [
      ...read,
      ...(way === "terminal" ? gapsOfPast(agent, past, mend) : []),
      ...gapsOfTrial(way, trial, mend),
    ];
    const isInPast = past !== undefined && past.governed[way] > 0 && past.missed.length + past.unread.length === 0;
    const evidence = trial?.outcome === "held" ? "trial" : isInPast ? "past" : "settings";
    return { ...holdingWith(here, subject), evidence, trial };
  }
  const [editor, terminal] = await Promise.all([holdingIn("editor"), holdingIn("terminal")]);
  return { agent: agent.id, name: agent.name, foundAt: locateAgent(agent, machine), past, editor, terminal };
}
