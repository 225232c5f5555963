// Starts an agent in a sandbox, and keeps the governor's questions about it answered.
import { dirname, isAbsolute } from "node:path";
import type { Launch } from "../../agents/dialect.ts";
import { findOnPath } from "../../agents/recognise.ts";
import { describeError, InputError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import type { SandboxPort } from "../../governor/ports.ts";
import { isWithin } from "../../model/place.ts";
import type { Context } from "../../plan/context.ts";
import type { Policy } from "../../policy/rules.ts";
import { type Agent, startAgent, startError } from "../agent-process.ts";
import { realPath } from "../disk.ts";
import { createPrivateFolder } from "../hook-socket.ts";
import { SANDBOX_VARIABLE } from "../terminal-hook.ts";
import { FILES } from "./files.ts";
import { excludeLists } from "./git.ts";
import { accessAt, type Layout, layOut } from "./layout.ts";
import { surroundingsOf } from "./machine.ts";
import { makeFile, prepareStates } from "./prepare.ts";
import { type Enforcer, findEnforcer, probe } from "./probe.ts";
import { restartable } from "./restart.ts";
import { type Watch, watchCover } from "./watch.ts";

export interface SandboxRequest {
  policy: Policy;
  context: Context;
  launch: Launch;
  /** What `--agent` says. */
  agentName?: string;
  /** Without a sandbox, the agent is not to start. */
  isRequired: boolean;
  auditFile?: string;
  /** Folders of acp-fx's own, which the agent must not change. */
  ownFolders: string[];
}

export interface Started {
  agent: Agent;
  sandbox?: SandboxPort;
  /** For stderr. */
  summary?: string;
  /** For the editor too. */
  warning?: string;
}

/** A sandbox for one set of folders. */
interface Fit {
  key: string;
  layout: Layout;
  flags: string[];
  watch: Watch;
}

function permits({ mounts, loose }: Layout, use: "read" | "write", path: string): boolean {
  const real = realPath(path);
  // To the editor, these are its own processes and devices.
  if (!isAbsolute(path) || [path, real].some((one) => /^\/+(proc|dev)\//.test(one))) return false;
  const access = accessAt(mounts, real);
  if (use === "read") return access !== "hidden";
  return access === "writable" && !loose.some((guarded) => isWithin(real, realPath(guarded)));
}

function summarise({ backend }: Enforcer, { mounts }: Layout): string {
  const hidden = count(mounts.filter(({ access }) => access === "hidden").length, "path");
  return `in a ${backend.name} sandbox, which hides ${hidden} (\`acp-fx doctor\` lists them)`;
}

const keyOf = ({ workspace, roots = [] }: Context): string => [workspace, ...roots].join("\0");

/** Some editors start an agent at the root of the disk, and name a project only with the session. */
function firstPlace(context: Context): Context {
  return context.workspace === "/" ? { ...context, workspace: dirname(createPrivateFolder().socketPath) } : context;
}

function withExcludeLists(layout: Layout): Layout {
  const standIns = [...excludeLists(layout.mounts)].map(([path, text]) => ({
    path,
    source: createPrivateFolder().keepFile("exclude", text),
  }));
  return { ...layout, standIns };
}

async function confine(request: SandboxRequest): Promise<Started> {
  const { policy, context, launch, agentName, isRequired, auditFile, ownFolders } = request;
  const first = firstPlace(context);
  const enforcer = findEnforcer(launch.environment, first.workspace);
  const { program, backend } = enforcer;
  const states = prepareStates(launch, context.home, agentName);
  if (auditFile) makeFile(auditFile);

  function fit(place: Context): Fit {
    const protectedPaths = [...(place.protectedPaths ?? []), ...ownFolders];
    const survey = (): Layout => layOut(policy, surroundingsOf({ ...place, protectedPaths }, launch, states), FILES);
    const layout = withExcludeLists(survey());
    return { key: keyOf(place), layout, flags: backend.argumentsFor(layout), watch: watchCover(layout, survey) };
  }
  function startIn({ flags }: Fit): Promise<Agent> {
    const argv = [program, ...(backend.group?.flags ?? []), ...flags, ...launch.argv];
    return startAgent(argv, { ...launch.environment, [SANDBOX_VARIABLE]: backend.name }, backend.group?.read);
  }

  // The trial's process runs while we survey the disk.
  let [, current] = await Promise.all([probe(enforcer), Promise.resolve(first).then(fit)]);
  const agent = restartable(await startIn(current));

  function refit(place: Context): void {
    if (keyOf(place) === current.key) return void agent.settle();
    const wanted = fit(place);
    const unmet = wanted.layout.mounts.find(({ path, access }) => accessAt(current.layout.mounts, path) !== access);
    if (agent.settle(() => startIn(wanted))) current = wanted;
    else if (unmet)
      throw new InputError(`${unmet.path} should be ${unmet.access}. Restart the agent, and open this session first.`);
  }

  const sandbox: SandboxPort = {
    isRequired,
    admit(place) {
      try {
        refit(place);
        return undefined;
      } catch (error) {
        return `the sandbox does not fit a session in ${place.workspace}: ${describeError(error)}`;
      }
    },
    permits: (use, path) => permits(current.layout, use, path),
    caveats: () => current.layout.caveats,
    replacedFiles: () => current.watch.replaced(),
    addedFiles: () => current.watch.added(),
  };
  return { agent, sandbox, summary: summarise(enforcer, current.layout) };
}

export async function startInSandbox(request: SandboxRequest): Promise<Started> {
  const { argv, environment } = request.launch;
  const [program = ""] = argv;
  if (!findOnPath(program, environment)) throw startError(program, { code: "ENOENT" });
  try {
    return await confine(request);
  } catch (error) {
    if (request.isRequired) throw new InputError(`cannot make the sandbox: ${describeError(error)}`, { cause: error });
    const warning = `${PREFIXES.ungoverned}: the agent runs with no sandbox, because ${describeError(error)}`;
    return { agent: await startAgent(argv, environment), warning };
  }
}
