import { InputError } from "../../base/errors.ts";
import { asObject, tryParseJson } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Backend } from "./backend.ts";
import type { Mount } from "./survey.ts";

/** The time that bubblewrap takes grows with the square of their number. */
export const MAX_MOUNTS = 1000;

// With its own processes, the agent cannot reach the proxy's environment, or the disk through `/proc/PID/root`.
const APART = words("--unshare-pid --unshare-ipc --new-session --die-with-parent --cap-drop ALL");
// Root needs no capability to change the kernel's settings, but needs this one to start an agent's own sandbox.
const AS_ROOT = words("--ro-bind /proc/sys /proc/sys --cap-add CAP_SETFCAP");

function mountArguments({ path, access, isFolder }: Mount): string[] {
  if (access !== "hidden") return [access === "writable" ? "--bind" : "--ro-bind", path, path];
  // A device cannot be opened here. Were it an empty file, git would commit that.
  if (!isFolder) return ["--ro-bind", "/dev/null", path];
  // It can be listed, so that tools that crawl go on, but not entered, so that git does not take its files for deleted.
  return ["--perms", "0444", "--tmpfs", path, "--remount-ro", path];
}

export const bubblewrap: Backend = {
  name: "bubblewrap",
  program: "bwrap",
  argumentsFor({ mounts, pinned, standIns = [] }) {
    if (mounts.length + pinned.length > MAX_MOUNTS)
      throw new InputError(
        `the rules single out over ${MAX_MOUNTS} files and folders, too many to mount. Deny whole folders, or make exceptions. \`acp-fx doctor\` lists them.`,
      );
    return [
      ...APART,
      ...words("--ro-bind / / --dev /dev --proc /proc"),
      ...(process.getuid?.() === 0 ? AS_ROOT : []),
      // A mount point cannot be renamed, even once a later mount covers it. Covered, it is no border for `git mv`.
      ...pinned.toReversed().flatMap((folder) => ["--tmpfs", folder]),
      ...mounts.flatMap(mountArguments),
      ...standIns.flatMap(({ path, source }) => ["--ro-bind", source, path]),
      "--",
    ];
  },
  group: {
    flags: ["--info-fd", "3"],
    async read(report) {
      const chunks = await report.toArray().catch(() => []);
      const pid = asObject(tryParseJson(chunks.join("")))["child-pid"];
      return typeof pid === "number" && pid > 1 ? pid : undefined;
    },
  },
  whenMissing: "Install bubblewrap, as with `sudo apt install bubblewrap`.",
  whenFailing:
    "It needs bubblewrap 0.5 or later, and unprivileged user namespaces, which a container or AppArmor can forbid.",
};
