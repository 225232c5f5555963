// A mount point cannot be removed or renamed, but bubblewrap follows a link and never mounts on it. So an outer
// bubblewrap gives `mount` a namespace in which to bind each link on itself, and the sandbox inherits those mounts.
import { existsSync } from "node:fs";
import { words } from "../../base/text.ts";

/** A descriptor opened with O_PATH names the link itself. The inner bubblewrap could not set these options on a link. */
const BIND_LINKS = `
  const O_PATH = 0o10000000;
  const env = { PATH: "/usr/bin:/bin:/run/current-system/sw/bin", LIBMOUNT_FORCE_MOUNT2: "always" };
  for (const link of JSON.parse(process.argv[1]))
    for (const options of ["bind", "remount,bind,ro,nosuid,nodev"]) {
      const args = ["--no-canonicalize", "--no-mtab", "-o", options, "/proc/self/fd/0", "/proc/self/fd/0"];
      const stdio = [fs.openSync(link, O_PATH | fs.constants.O_NOFOLLOW)];
      const { status, error, stderr } = child_process.spawnSync("mount", args, { env, stdio });
      if (status === 0) continue;
      console.error("cannot guard the link " + link + ", so put a copy in its place: " + (error ?? stderr));
      process.exit(2);
    }`;
const BIND_THEN_START = '/usr/bin/env -i "$0" -e "$1" "$2" < /dev/null >&2 && shift 2 && exec "$@"';
const OUTER = words("--dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --");

/** `start` is bubblewrap's path and its first flags. More of its flags can follow the result. */
export function pinningLinks(start: [string, ...string[]], links: readonly string[]): string[] {
  if (links.length === 0) return start;
  // Debian's `sh` drops the variables whose names it cannot spell, such as npm's for a scope.
  const shell = existsSync("/bin/bash") ? words("/bin/bash --norc -p") : ["/bin/sh"];
  const binding = [...shell, "-c", BIND_THEN_START, process.execPath, BIND_LINKS, JSON.stringify(links)];
  const asUser = words(`--unshare-user --uid ${process.getuid?.()} --gid ${process.getgid?.()}`);
  return [start[0], ...OUTER, ...binding, ...start, ...asUser];
}
