// Prepares a governed agent, so that every call reaches the proxy. None of the user's files is changed.
import { dirname } from "node:path";
import type { Dialect, Launch } from "../agents/dialect.ts";
import type { Integration } from "../agents/integration.ts";
import { integrationNamed, integrationOf } from "../agents/integrations.ts";
import { programOf, recogniseAgent } from "../agents/recognise.ts";
import { describeError } from "../base/errors.ts";
import { ownCommand } from "../base/own-files.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Governor } from "../governor/governor.ts";
import { createHookSocket, createPrivateFolder, type HookSocket } from "./hook-socket.ts";
import { PROXY_POLICY_VARIABLE } from "./terminal-hook.ts";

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

interface Preparation {
  integration: Integration;
  launch: Launch;
  whyUngoverned?: string;
  hookCommand?: string[];
  socketPath: string;
}

function prepare(integration: Integration, given: Launch, home: string, policyHash?: string): Preparation {
  const { dialect, launcher } = integration;
  const { socketPath, keepFile } = createPrivateFolder();
  const hasHook = launcher?.usesHook && process.platform !== "win32";
  const hookCommand = hasHook ? [...ownCommand(), "hook", dialect.id, "--socket", socketPath] : undefined;
  const tools = { home, environment: given.environment, hookCommand, keepFile };
  const { written, real } = programOf(given);
  const { argv, environment, whyUngoverned } = {
    whyUngoverned: undefined,
    ...given,
    ...launcher?.start?.(given, tools, `${written} ${real}`),
  };
  const mark = hookCommand && !whyUngoverned && policyHash ? { [PROXY_POLICY_VARIABLE]: policyHash } : {};
  return {
    integration,
    launch: { argv, environment: { ...environment, ...mark } },
    whyUngoverned,
    hookCommand,
    socketPath,
  };
}

/** `named` is what `--agent` says, for a command line that does not tell. */
export function setUpOversight(given: Launch, home: string, named?: string, policyHash?: string): LiveOversight {
  const expected = named === undefined ? recogniseAgent(given) : integrationNamed(named);
  let preparation = expected?.launcher && prepare(expected, given, home, policyHash);
  let socket: HookSocket | undefined;
  let running: { governor: Governor; feeding: Feeding };

  function begin({ integration: { dialect, launcher }, whyUngoverned, hookCommand, socketPath }: Preparation): void {
    const { governor, feeding } = running;
    const agent = dialect.id;
    if (whyUngoverned) {
      governor.announce(
        `${PREFIXES.ungoverned}: ${dialect.name} runs calls that acp-fx never sees, because ${whyUngoverned}.`,
      );
      return;
    }
    governor.oversee({ agent, madeToAsk: Boolean(launcher?.makesItAsk), hooked: Boolean(hookCommand) }, hookCommand);
    if (!hookCommand) return;
    socket = createHookSocket(socketPath, (error) =>
      governor.announce(
        `${PREFIXES.blocked} every call, since acp-fx cannot listen at ${socketPath}: ${describeError(error)}. Set TMPDIR to another folder.`,
      ),
    );
    socket.listen({
      onCall: (id, raw) => feeding(() => governor.feedHook({ id, agent, raw })),
      onGone: (id) => feeding(() => governor.dropHook(id)),
    });
  }

  return {
    launch: preparation?.launch ?? given,
    privateFolder: preparation && dirname(preparation.socketPath),
    answer: (...reply) => socket?.answer(...reply),
    onStart(governor, feeding) {
      running = { governor, feeding };
      if (preparation) begin(preparation);
    },
    onAgent(dialect) {
      const integration = integrationOf(dialect.id);
      if (!integration?.launcher) return false;
      if (preparation?.integration === integration) return true;
      if (preparation || integration.launcher.start)
        running.governor.announce(
          `${PREFIXES.ungoverned}: acp-fx could not tell from the command line that this is ${dialect.name}, which now runs most calls unseen. Add --agent ${dialect.id} before the --.`,
        );
      else {
        preparation = prepare(integration, given, home);
        begin(preparation);
      }
      return true;
    },
  };
}
