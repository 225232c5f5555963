// Only what exists can be mounted. So what the sandbox must open or guard outside the workspace is made first.
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { AgentState } from "../../agents/agent.ts";
import type { Launch } from "../../agents/dialect.ts";
import { programOf, recogniseAgent } from "../../agents/recognise.ts";
import { AGENTS, findAgent, requireAgent } from "../../agents/registry.ts";
import { InputError, withFile } from "../../base/errors.ts";
import { isWithin } from "../../model/place.ts";
import type { Backend } from "./backend.ts";
import { statOf } from "./files.ts";

export function makeFolder(folder: string): void {
  withFile(folder, "write", () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
}

export function makeFile(file: string, text = ""): void {
  if (statOf(file)) return;
  makeFolder(dirname(file));
  withFile(file, "write", () => writeFileSync(file, text, { flag: "a", mode: 0o600 }));
}

/** Settings that the agent could otherwise make for itself, among the files that it may write. */
export const settingsInReach = ({ folders, settings }: AgentState): string[] =>
  settings.filter((path) => folders.some((folder) => isWithin(path, folder) && statOf(folder)));

export function makeEmptySettings(path: string): void {
  // An agent reads only the first `.env` that it finds, so an empty one would hide the one above it.
  if (basename(path) === ".env" && statOf(join(path, "../../.env"))) return;
  if (basename(path).includes(".")) makeFile(path, extname(path) === ".json" ? "{}\n" : "");
  else if (!statOf(path)) makeFolder(path);
}

/** Git makes neither of these until it is asked to. Returns whether any was missing. */
export function makeGitSettings(missing: readonly string[]): boolean {
  const isGits = (path: string): boolean =>
    ["hooks", "config.worktree"].includes(basename(path)) && Boolean(statOf(join(dirname(path), "HEAD")));
  const made = missing.filter(isGits);
  made.forEach(makeEmptySettings);
  return made.length > 0;
}

/** `agentName` is what `--agent` says. An agent that is not known could be any, so it may write what each keeps. */
export function prepareStates(backend: Backend, launch: Launch, home: string, agentName?: string): AgentState[] {
  const { argv, environment } = launch;
  const machine = { home, environment };
  const known = agentName
    ? requireAgent(agentName)
    : (recogniseAgent(launch) ?? findAgent(basename(programOf(launch).written)));
  const states = AGENTS.map((one) => ({ ...one.state(machine), ...(known && known !== one && { folders: [] }) }));
  if (known?.state(machine).hasOwnSandbox && !backend.nests)
    throw new InputError(
      `${known.name} runs its commands in a sandbox of its own, which cannot start inside ${backend.name}. Start it with --sandbox none, and its own will hold.`,
    );
  if (known) states.flatMap(({ folders }) => folders).forEach(makeFolder);
  for (const [file, text] of Object.entries(known?.state(machine).needs ?? {})) makeFile(file, text);
  states.flatMap(settingsInReach).forEach(makeEmptySettings);
  if (!/^np[mx]$/.test(basename(argv[0] ?? ""))) return states;
  const cache = environment.npm_config_cache || join(home, ".npm");
  makeFolder(cache);
  return [...states, { folders: [cache], settings: [] }];
}
