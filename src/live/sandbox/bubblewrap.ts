import { dirname } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asObject, tryParseJson } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Backend } from "./backend.ts";
import { pinningLinks } from "./pin-links.ts";
import { closingServices } from "./services.ts";
import type { Mount } from "./survey.ts";

/** The time that bubblewrap takes grows with the square of their number. */
const MAX_MOUNTS = 1000;

// With its own processes, the agent cannot reach the proxy's environment, or the disk through `/proc/PID/root`.
const APART = words("--unshare-pid --unshare-ipc --new-session --die-with-parent --cap-drop ALL");
// Root needs no capability to change the kernel's settings, but needs this one to start an agent's own sandbox.
const AS_ROOT = words("--ro-bind /proc/sys /proc/sys --cap-add CAP_SETFCAP");
const APPARMOR_MEND =
  "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap";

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
  commandFor(start, layout, environment) {
    const { mounts, pinned, links, standIns = [], readyMark } = layout;
    if (mounts.length + pinned.length + links.length > MAX_MOUNTS)
      throw new InputError(
        `the rules single out over ${MAX_MOUNTS} files and folders, too many to mount. Deny whole folders, or make exceptions. \`acp-fx doctor\` lists them.`,
      );
    const services = environment ? closingServices(layout, environment) : { before: [], after: [] };
    return [
      ...pinningLinks(start, links),
      ...APART,
      ...words("--ro-bind / / --dev /dev --proc /proc"),
      ...(process.getuid?.() === 0 ? AS_ROOT : []),
      ...services.before,
      // A mount point cannot be renamed, even once a later mount covers it. Covered, it is no border for `git mv`.
      ...pinned.toReversed().flatMap((folder) => ["--tmpfs", folder]),
      ...mounts.flatMap(mountArguments),
      ...standIns.flatMap(({ path, source }) => ["--ro-bind", source, path]),
      ...services.after,
      ...(readyMark ? ["--bind", dirname(readyMark), dirname(readyMark), "--dir", readyMark] : []),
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
  goesByName: false,
  nests: true,
  whenMissing: "Install bubblewrap, as with `sudo apt install bubblewrap`.",
  whenFailing: `It needs bubblewrap 0.5 or later, and unprivileged user namespaces, which a container can forbid. On Ubuntu 24.04, AppArmor forbids them until you run: ${APPARMOR_MEND}`,
};
