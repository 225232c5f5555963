// Starts an agent in a sandbox, and keeps the governor's questions about it answered.

import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Launch } from "../../agents/dialect.ts";
import { describeError, InputError } from "../../base/errors.ts";
import { findOnPath } from "../../base/folders.ts";
import { count } from "../../base/text.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import type { SandboxPort } from "../../governor/ports.ts";
import { isWithin } from "../../model/place.ts";
import type { Context } from "../../plan/context.ts";
import type { Policy } from "../../policy/rules.ts";
import { type AgentProcess, startAgent, startError } from "../agent-process.ts";
import { realPath } from "../disk.ts";
import { createPrivateFolder } from "../hook-socket.ts";
import { SANDBOX_VARIABLE } from "../terminal-hook.ts";
import { enter, newFolder } from "./enter.ts";
import { FILES } from "./files.ts";
import { excludeLists } from "./git.ts";
import { accessAt, type Layout, layOut } from "./layout.ts";
import { surroundingsOf } from "./machine.ts";
import { makeFile, makeFolder, makeGitSettings, prepareStates } from "./prepare.ts";
import { type Enforcer, findEnforcer, probe } from "./probe.ts";
import { restartable } from "./restart.ts";
import { tmuxFolder } from "./services.ts";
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
  /** The agent must change neither of these. It reports its calls to a socket in the first. */
  hookFolder?: string;
  recordingFolder?: string;
}

export interface Started {
  agent: AgentProcess;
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
  watch: Watch;
}

function permits({ mounts, loose }: Layout, use: "read" | "write", path: string): boolean {
  const real = realPath(path);
  // To the editor, these are its own processes and devices.
  if (!isAbsolute(path) || [path, real].some((one) => /^\/+(proc|dev)\//.test(one))) return false;
  const access = accessAt(mounts, real);
  if (use === "read") return access !== "hidden";
  return access === "writable" && !loose.some((guarded) => isWithin(real, guarded));
}

function summarise({ backend }: Enforcer, { mounts }: Layout): string {
  const hidden = count(mounts.filter(({ access }) => access === "hidden").length, "path");
  return `in a ${backend.name} sandbox, which hides ${hidden} (\`acp-fx doctor\` lists them)`;
}

const keyOf = ({ workspace, roots = [] }: Context): string => [workspace, ...roots].join("\0");

/** Some editors start an agent at the root of the disk, and name a project only with the session. */
function firstPlace(context: Context): Context {
  return context.workspace === "/" ? { ...context, workspace: newFolder() } : context;
}

function standInsFor({ mounts }: Layout): Layout["standIns"] {
  return [...excludeLists(mounts)].map(([path, text]) => ({
    path,
    source: createPrivateFolder().keepFile("exclude", text),
  }));
}

function checkFit({ mounts, links }: Layout, wanted: Layout): void {
  const isLoose = (link: string): boolean => !links.includes(link) && accessAt(mounts, link) === "writable";
  const unmet =
    wanted.mounts.find(({ path, access }) => accessAt(mounts, path) !== access) ??
    wanted.links.filter(isLoose).map((path) => ({ path, access: "read-only" }))[0];
  if (unmet)
    throw new InputError(`${unmet.path} should be ${unmet.access}. Restart the agent, and open this session first.`);
}

async function confine(request: SandboxRequest): Promise<Started> {
  const { policy, context, launch, agentName, isRequired, auditFile, hookFolder, recordingFolder } = request;
  const first = firstPlace(context);
  const enforcer = findEnforcer(launch.environment, first.workspace);
  const { program, backend } = enforcer;
  const states = prepareStates(backend, launch, context.home, agentName);
  if (auditFile) makeFile(auditFile);
  if (!backend.goesByName && findOnPath("tmux", launch.environment)) makeFolder(tmuxFolder(launch.environment));
  // By name, the agent's own sockets can be told from others only if they have a folder to themselves.
  const scratch = backend.goesByName ? [newFolder()] : [];
  const [TMPDIR = tmpdir()] = scratch;
  // zsh keeps its here-documents at TMPPREFIX, whatever TMPDIR says.
  const environment = {
    ...launch.environment,
    TMPDIR,
    TMPPREFIX: join(TMPDIR, "zsh"),
    [SANDBOX_VARIABLE]: backend.name,
  };
  const ownSockets = [...(hookFolder ? [realPath(hookFolder)] : []), ...scratch];

  function fit(place: Context): Fit {
    const protectedPaths = [...(place.protectedPaths ?? []), hookFolder ?? [], recordingFolder ?? []].flat();
    const survey = (isRunning = false): Layout =>
      layOut(policy, { ...surroundingsOf({ ...place, protectedPaths }, launch, states), isRunning }, FILES);
    let found = survey();
    if (makeGitSettings(found.loose)) found = survey();
    const layout = { ...found, standIns: standInsFor(found), openSockets: [...found.openSockets, ...ownSockets] };
    // So that a layout which is too large is refused before any agent is stopped for it.
    backend.commandFor([program], layout);
    return { key: keyOf(place), layout, watch: watchCover(layout, backend.goesByName, () => survey(true)) };
  }
  const startIn = ({ layout }: Fit): Promise<AgentProcess> =>
    enter(enforcer, layout, { argv: launch.argv, environment });

  // The trial's process runs while we survey the disk.
  let [, current] = await Promise.all([probe(enforcer), Promise.resolve(first).then(fit)]);
  const agent = restartable(await startIn(current));

  function refit(place: Context): void {
    if (keyOf(place) === current.key) return void agent.settle();
    const wanted = fit(place);
    if (!agent.settle(() => startIn(wanted))) checkFit(current.layout, wanted.layout);
    else current = wanted;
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
    lapses: (surveys) => current.watch(surveys),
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
