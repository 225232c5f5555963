// What `--sandbox` would make of a policy on this machine. It changes nothing.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { InputError } from "../base/errors.ts";
import { liveContext, realPath } from "../live/disk.ts";
import { FILES, statOf } from "../live/sandbox/files.ts";
import { accessAt, EMPTY_LAYOUT, layOut } from "../live/sandbox/layout.ts";
import { surroundingsOf } from "../live/sandbox/machine.ts";
import { settingsInReach } from "../live/sandbox/prepare.ts";
import { findEnforcer, probe } from "../live/sandbox/probe.ts";
import type { PathAccess } from "../live/sandbox/survey.ts";
import { subjectOfPath } from "../model/place.ts";
import type { Checked } from "./doctor.ts";

/** Paths are relative to the workspace inside it, and a folder's ends in a slash. */
export interface SandboxPreview {
  /** Why `--sandbox os` would not start, with the mend. */
  fault?: string;
  hidden: string[];
  /** Within what is writable. */
  readOnly: string[];
  writable: string[];
  /** Hidden, but still in the repository's history. */
  tracked: string[];
  /** Hidden, but with another name that may not be. */
  hardLinked: string[];
  /** Settings that no mount can hold, since they do not exist. */
  unguarded: string[];
  caveats: string[];
}

function trackedFiles(repository: string): string[] {
  // A repository's own settings could otherwise have git run a program.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z"];
  const { stdout } = spawnSync("git", args, { cwd: repository, encoding: "utf8", maxBuffer: Infinity });
  const root = realPath(repository);
  return stdout ? stdout.split("\0").flatMap((file) => (file ? join(root, file) : [])) : [];
}

export async function previewSandbox({ policy, place, machine }: Checked): Promise<SandboxPreview> {
  const context = liveContext(
    place.workspace,
    policy.layers.map(({ file }) => file),
    place.home,
  );
  let layout = EMPTY_LAYOUT;
  let fault: string | undefined;
  const states = AGENTS.map(({ state }) => state(machine));
  try {
    layout = layOut(policy, surroundingsOf(context, { argv: [], environment: machine.environment }, states), FILES);
    await probe(findEnforcer(machine.environment, place.workspace), layout);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    fault = error.message;
  }

  const { mounts, loose, caveats } = layout;
  const workspace = realPath(place.workspace);
  const nameOf = (path: string): string => subjectOfPath(path, workspace);
  const named = (wanted: PathAccess): string[] =>
    mounts.filter(({ access }) => access === wanted).map(({ path, isFolder }) => nameOf(path) + (isFolder ? "/" : ""));
  const repository = context.disk?.repositoryOf(place.workspace);
  const tracked = repository ? trackedFiles(repository).filter((file) => accessAt(mounts, file) === "hidden") : [];
  const hardLinked = mounts.filter(
    ({ path, access, isFolder }) => access === "hidden" && !isFolder && (statOf(path)?.nlink ?? 1) > 1,
  );
  const madeAtStart = states.flatMap(settingsInReach);
  return {
    fault,
    hidden: named("hidden"),
    readOnly: named("read-only"),
    writable: named("writable"),
    tracked: tracked.map(nameOf),
    hardLinked: hardLinked.map(({ path }) => nameOf(path)),
    unguarded: loose.filter((path) => !madeAtStart.includes(path)).map(nameOf),
    caveats,
  };
}
