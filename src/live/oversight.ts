// Prepares a governed agent, so that every call reaches the proxy. None of the user's files is changed.

import { dirname } from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { Dialect, Launch } from "../agents/dialect.ts";
import { PROXY_POLICY_VARIABLE } from "../agents/hook-command.ts";
import { programOf, recogniseAgent } from "../agents/recognise.ts";
import { findAgent, requireAgent } from "../agents/registry.ts";
import { describeError } from "../base/errors.ts";
import { ownCommand } from "../base/own-files.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Governor } from "../governor/governor.ts";
import type { Oversight } from "../model/hook.ts";
import type { LoadedPolicy } from "../policy/load.ts";
import type { Policy } from "../policy/rules.ts";
import { rulesOf } from "../policy/rules.ts";
import { createHookSocket, createPrivateFolder, type HookSocket } from "./hook-socket.ts";

/** How the relay lets something other than a frame reach the governor. */
export type Feeding = (work: () => void) => void;

export interface LiveOversight {
  launch: Launch;
  /** What the agent was given to report its calls with, which it must not change. */
  privateFolder?: string;
  onStart(governor: Governor, feeding: Feeding): void;
  /** Returns whether this agent now shows every call, or the person has been told that it does not. */
  onAgent(dialect: Dialect): boolean;
  answer: HookSocket["answer"];
}

interface Preparation extends Launch {
  agent: Agent;
  whyUngoverned?: string;
  hookCommand?: string[];
  socketPath: string;
}

function prepare(agent: Agent, given: Launch, home: string, policyHash?: string): Preparation {
  const { id, launcher } = agent;
  const { socketPath, keepFile } = createPrivateFolder();
  const hasHook = launcher?.usesHook && process.platform !== "win32";
  const hookCommand = hasHook ? [...ownCommand(), "hook", id, "--socket", socketPath] : undefined;
  const tools = { home, environment: given.environment, hookCommand, keepFile };
  const { written, real } = programOf(given);
  const started: Launch & { whyUngoverned?: string } = launcher?.start?.(given, tools, `${written} ${real}`) ?? given;
  const mark = hookCommand && !started.whyUngoverned && policyHash ? { [PROXY_POLICY_VARIABLE]: policyHash } : {};
  return { ...started, environment: { ...started.environment, ...mark }, agent, hookCommand, socketPath };
}

/** A pass leaves a call to the agent's own mode, which a forced request would override. A hook sees the call anyway. */
function oversightOf({ agent: { id, launcher }, hookCommand }: Preparation, policy: Policy | undefined): Oversight {
  const hooked = Boolean(hookCommand);
  const passes = policy !== undefined && rulesOf(policy).some(({ verdict }) => verdict === "pass");
  const keepsModes = (hooked && passes && !launcher?.forbidsHook?.()) || undefined;
  return { agent: id, hooked, madeToAsk: Boolean(launcher?.canBeMadeToAsk) && !keepsModes, keepsModes };
}

/** `named` is what `--agent` says, for a command line that does not tell. */
export function setUpOversight(given: Launch, home: string, named?: string, policy?: LoadedPolicy): LiveOversight {
  const expected = named === undefined ? recogniseAgent(given) : requireAgent(named);
  let preparation = expected?.launcher && prepare(expected, given, home, policy?.hash);
  let socket: HookSocket | undefined;
  let running: { governor: Governor; feeding: Feeding };

  function begin(prepared: Preparation): void {
    const { agent, whyUngoverned, hookCommand, socketPath } = prepared;
    const { governor, feeding } = running;
    if (whyUngoverned) {
      governor.announce(
        `${PREFIXES.ungoverned}: ${agent.name} runs calls that acp-fx never sees, because ${whyUngoverned}.`,
      );
      return;
    }
    governor.oversee(oversightOf(prepared, policy), hookCommand);
    if (!hookCommand) return;
    socket = createHookSocket(socketPath, (error) =>
      governor.announce(
        `${PREFIXES.blocked} every call, since acp-fx cannot listen at ${socketPath}: ${describeError(error)}. Set TMPDIR to another folder.`,
      ),
    );
    socket.listen({
      onCall: (id, raw) => feeding(() => governor.feedHook({ id, agent: agent.id, raw })),
      onGone: (id) => feeding(() => governor.dropHook(id)),
    });
  }

  return {
    launch: preparation ?? given,
    privateFolder: preparation && dirname(preparation.socketPath),
    answer: (...reply) => socket?.answer(...reply),
    onStart(governor, feeding) {
      running = { governor, feeding };
      if (preparation) begin(preparation);
    },
    onAgent({ id, name }) {
      const agent = findAgent(id);
      if (!agent?.launcher) return false;
      if (preparation?.agent === agent) return true;
      if (preparation || agent.launcher.start)
        running.governor.announce(
          `${PREFIXES.ungoverned}: acp-fx could not tell from the command line that this is ${name}, which now runs most calls unseen. Add --agent ${id} before the --.`,
        );
      else {
        preparation = prepare(agent, given, home);
        begin(preparation);
      }
      return true;
    },
  };
}
