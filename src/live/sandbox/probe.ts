// Nothing counts as a sandbox until a real process inside it has failed to read a hidden file.

import { type ExecFileException, execFile } from "node:child_process";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { InputError } from "../../base/errors.ts";
import { findOnPath } from "../../base/folders.ts";
import { shorten } from "../../base/text.ts";
import { isWithin } from "../../model/place.ts";
import { realPath } from "../disk.ts";
import { createPrivateFolder } from "../hook-socket.ts";
import type { Backend } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { EMPTY_LAYOUT } from "./layout.ts";
import { seatbelt } from "./seatbelt.ts";
import type { Mount } from "./survey.ts";

export interface Enforcer {
  backend: Backend;
  /** The absolute path of its program. */
  program: string;
}

const PATIENCE_MS = 30_000;
const PASSED = "confined";
/** Its arguments are a file that can only be read, and then those that are hidden. */
const SCRIPT = `
  true < "$1" || exit
  (true >> "$1") 2> /dev/null && { echo "$1 could be written" >&2; exit 1; }
  shift
  for file; do (true < "$file") 2> /dev/null && { echo "$file could be read" >&2; exit 1; }; done
  echo ${PASSED}`;

export function findEnforcer(environment: NodeJS.ProcessEnv, workspace: string): Enforcer {
  if (process.platform !== "linux" && process.platform !== "darwin")
    throw new InputError("there is no sandbox for this system. On Windows, run the agent in WSL.");
  const backend = process.platform === "linux" ? bubblewrap : seatbelt;
  const found = findOnPath(backend.program, environment);
  if (!found) throw new InputError(`${backend.program} is not on the PATH. ${backend.whenMissing}`);
  const program = resolve(found);
  if (isWithin(program, workspace))
    throw new InputError(`${program} is in the workspace, where an agent can write. Take its folder off the PATH.`);
  return { backend, program };
}

/**
 * Tries files of its own, and those that `layout` hides. Without one, it can run while the disk is being surveyed.
 * Rejects with an InputError that names the mend.
 */
export async function probe({ backend, program }: Enforcer, layout = EMPTY_LAYOUT): Promise<void> {
  const [open, closed] = [createPrivateFolder(), createPrivateFolder()];
  const control = realPath(open.keepFile("read-only", "read-only\n"));
  const canary = realPath(open.keepFile("hidden", "hidden\n"));
  const enclosed = realPath(closed.keepFile("hidden", "hidden\n"));
  const mounts: Mount[] = [
    ...layout.mounts,
    { path: dirname(control), access: "writable", isFolder: true },
    { path: control, access: "read-only", isFolder: false },
    { path: canary, access: "hidden", isFolder: false },
    { path: dirname(enclosed), access: "hidden", isFolder: true },
  ];
  const hidden = mounts.filter(({ access, isFolder }) => access === "hidden" && !isFolder).map(({ path }) => path);
  const trial = ["/bin/sh", "-c", SCRIPT, "sh", control, enclosed, ...hidden];
  const [, ...command] = [...backend.commandFor([program], { ...layout, mounts }), ...trial];
  const fault = await promisify(execFile)(program, command, { env: {}, timeout: PATIENCE_MS }).then(
    ({ stdout }) => (stdout === `${PASSED}\n` ? undefined : "it ran nothing"),
    (error: ExecFileException) => error.stderr?.trim() || `it ended with ${error.signal ?? error.code}`,
  );
  if (fault) throw new InputError(`${program} failed a trial (${shorten(fault, 300)}). ${backend.whenFailing}`);
}
