// Keeps a session from starting where the agent's own settings would let a denied call run with no request.

import type { Gate } from "../agents/agent.ts";
import type { Dialect, Launch } from "../agents/dialect.ts";
import { locateAgent, programOf } from "../agents/recognise.ts";
import { AGENTS, findAgent, requireAgent } from "../agents/registry.ts";
import { describeError } from "../base/errors.ts";
import type { Place } from "../model/place.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import { namesNothing } from "../policy/rules.ts";
import { reaching } from "../policy/selection.ts";

export interface Admission {
  onAgent(dialect: Dialect): void;
  whyNot(place: Place, isSandboxed: boolean): string | undefined;
}

/** A sandbox hides what a rule for reading names. It leaves out a rule that names nothing, such as `/*`. */
const sandboxHides = (deny: Rule): boolean => reaching([deny], "read").length > 0 && !namesNothing(deny);

/** `named` is what `--agent` says. */
export function createAdmission(policy: Policy, launch: Launch, start: Place, named?: string): Admission {
  const line = launch.argv.join(" ");
  const machine = { home: start.home, environment: launch.environment };
  const { written, real } = programOf(launch);
  const expected =
    named === undefined
      ? AGENTS.find(({ gate }) => gate?.program.test(written) || gate?.program.test(real) || gate?.line.test(line))
      : requireAgent(named);
  let agent = expected;
  // The agent reads its settings once, so a later change to them must not count.
  let check: ReturnType<Gate["check"]> | undefined;

  function whyNot(place: Place, isSandboxed: boolean): string | undefined {
    if (!agent?.gate) return undefined;
    try {
      check ??= agent.gate.check(machine, start.workspace, policy);
      // A test's stand-in gives the agent's name too, on a machine that has never had the agent.
      if (agent !== expected && !locateAgent(agent, machine)) return undefined;
      return check(place, (deny) => isSandboxed && sandboxHides(deny));
    } catch (error) {
      return `the settings of ${agent.name} cannot be checked, so no session starts: ${describeError(error)}`;
    }
  }

  return {
    whyNot,
    onAgent(dialect) {
      agent = expected?.gate ? expected : findAgent(dialect.id);
      whyNot(start, false);
    },
  };
}
