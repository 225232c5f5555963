// Starts an agent in a sandbox, and keeps the governor's questions about it answered.
import { closeSync, mkdirSync, openSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Launch } from "../../agents/dialect.ts";
import type { AgentState } from "../../agents/integration.ts";
import { INTEGRATIONS, integrationNamed, integrationOf } from "../../agents/integrations.ts";
import { findOnPath, programOf, recogniseAgent } from "../../agents/recognise.ts";
import { describeError, InputError, withFile } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import type { SandboxPort } from "../../governor/ports.ts";
import { isWithin } from "../../model/place.ts";
import type { Context } from "../../plan/context.ts";
import type { Policy } from "../../policy/rules.ts";
import { type Agent, startAgent, startError } from "../agent-process.ts";
import { realPath } from "../disk.ts";
import { accessAt, type Layout, layOut } from "./layout.ts";
import { FILES, statOf, surroundingsOf } from "./machine.ts";
import { type Enforcer, findEnforcer, probe } from "./probe.ts";
import { restartable } from "./restart.ts";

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
  warnings?: string[];
}

function makeFolder(folder: string): void {
  withFile(folder, "write", () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
}

/** Only what exists can be mounted, so this makes the folders that the agent would. */
function prepareState({ launch, agentName, context }: SandboxRequest): AgentState[] {
  const { argv, environment } = launch;
  const machine = { home: context.home, environment };
  const known = agentName
    ? integrationNamed(agentName)
    : (recogniseAgent(launch) ?? integrationOf(basename(programOf(launch).written)));
  known?.state(machine).folders.forEach(makeFolder);
  // An agent that is not known could be any. The settings of all are guarded either way.
  const states = INTEGRATIONS.map((one) => ({ ...one.state(machine), ...(known && known !== one && { folders: [] }) }));
  if (!/^np[mx]$/.test(basename(argv[0] ?? ""))) return states;
  const cache = environment.npm_config_cache || join(context.home, ".npm");
  makeFolder(cache);
  return [...states, { folders: [cache], settings: [] }];
}

function makeAuditLog(file: string): void {
  if (statOf(file)) return;
  makeFolder(dirname(file));
  withFile(file, "write", () => closeSync(openSync(file, "a", 0o600)));
}

/** A mount is lost when its file is replaced from outside, as many editors do when they save. */
function watchGuarded({ mounts, loose }: Layout): () => string[] {
  const restricted = mounts.filter(({ access }) => access !== "writable").map(({ path }) => path);
  const identityOf = (path: string): string | undefined => {
    const stats = statOf(realPath(path));
    return stats && `${stats.ino} ${stats.birthtimeMs}`;
  };
  const identities = new Map([...restricted, ...loose].map((path) => [path, identityOf(path)]));
  return () =>
    [...identities]
      .filter(([path, before]) => ![undefined, before].includes(identityOf(path)) && identities.delete(path))
      .map(([path]) => path);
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
  return `in a ${backend.name} sandbox, which hides ${hidden} (\`acp-fx doctor\` lists them). It covers only files that exist now`;
}

const keyOf = ({ workspace, roots = [] }: Context): string => [workspace, ...roots].join("\0");

async function confine(request: SandboxRequest): Promise<Started> {
  const { policy, context, launch, isRequired, auditFile, ownFolders } = request;
  const enforcer = findEnforcer(launch.environment, context.workspace);
  const states = prepareState(request);
  if (auditFile) makeAuditLog(auditFile);

  function layOutFor(place: Context): Layout {
    const protectedPaths = [...(place.protectedPaths ?? []), ...ownFolders];
    return layOut(policy, surroundingsOf({ ...place, protectedPaths }, launch, states), FILES);
  }
  function startIn(layout: Layout): Promise<Agent> {
    const { program, backend } = enforcer;
    const argv = [program, ...(backend.group?.flags ?? []), ...backend.argumentsFor(layout), ...launch.argv];
    return startAgent(argv, launch.environment, backend.group?.read);
  }

  let layout = layOutFor(context);
  probe(enforcer, layout);
  let newlyUnguarded = watchGuarded(layout);
  let fittedTo = keyOf(context);
  const agent = restartable(await startIn(layout));

  function fitTo(place: Context): void {
    if (keyOf(place) === fittedTo) return void agent.settle();
    const wanted = layOutFor(place);
    const unmet = wanted.mounts.find(({ path, access }) => accessAt(layout.mounts, path) !== access);
    probe(enforcer, wanted);
    if (agent.settle(() => startIn(wanted))) {
      layout = wanted;
      newlyUnguarded = watchGuarded(wanted);
      fittedTo = keyOf(place);
    } else if (unmet)
      throw new InputError(`${unmet.path} should be ${unmet.access}. Restart the agent, and open this session first.`);
  }

  const sandbox: SandboxPort = {
    isRequired,
    admit(place) {
      try {
        fitTo(place);
        return undefined;
      } catch (error) {
        return `the sandbox does not fit a session in ${place.workspace}: ${describeError(error)}`;
      }
    },
    permits: (use, path) => permits(layout, use, path),
    newlyUnguarded: () => newlyUnguarded(),
  };
  const warnings = layout.caveats.map((caveat) => `${PREFIXES.plain} In the sandbox, ${caveat}`);
  return { agent, sandbox, summary: summarise(enforcer, layout), warnings };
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
    return { agent: await startAgent(argv, environment), warnings: [warning] };
  }
}
