// Docker, tmux, systemd and an editor run commands for whoever reaches their socket, and a read-only mount does not
// stop a connection. These are bubblewrap's flags that put Linux's sockets out of reach.
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { words } from "../../base/text.ts";
import { isWithin } from "../../model/place.ts";
import { realPath } from "../disk.ts";
import { FILES, statOf, textIn } from "./files.ts";
import { accessAt, type Layout } from "./layout.ts";
import { linksOnTheWayTo } from "./links.ts";

/** They look up hosts and users, and run nothing. */
const NAME_SERVICES = words("/run/systemd/resolve /run/systemd/userdb /run/nscd /run/avahi-daemon /var/lib/sss/pipes");
/** Disks, a container's secrets, and the programs of NixOS. */
const FILES_IN_RUN = words("/run/media /run/secrets /run/current-system /run/booted-system /run/opengl-driver");

export const tmuxFolder = ({ TMUX_TMPDIR }: NodeJS.ProcessEnv): string =>
  join(realPath(TMUX_TMPDIR || "/tmp"), `tmux-${process.getuid?.()}`);

/** The kernel lists those of this network. A variable such as DOCKER_HOST can name one that was mounted from another. */
function socketsNow(environment: NodeJS.ProcessEnv): string[] {
  const bound = textIn("/proc/net/unix")?.match(/(?<= )\/.*/g) ?? [];
  const named = Object.values(environment).flatMap(
    (value = "") => /^(?:unix:\/\/|unix:path=)?(\/[^,]{1,107})(,|$)/.exec(value)?.[1] ?? [],
  );
  return [...new Set([...bound, ...named])].map((path) => realPath(path)).filter((path) => statOf(path)?.isSocket());
}

/** These are often links into `/run`. The resolver's folder is kept whole, since a change of network replaces its file. */
function systemFiles(): string[] {
  const files = words("/etc/resolv.conf /etc/hosts /etc/localtime");
  const real = files.map((file) => realPath(file));
  const resolver = dirname(realPath("/etc/resolv.conf"));
  const others = [...linksOnTheWayTo(files, FILES), ...real];
  return [resolver, ...others.filter((path) => resolver === "/run" || !isWithin(path, resolver))];
}

/** `before` goes before the layout's mounts, which may lie in `/run`, and `after` follows them. */
export function closingServices(layout: Layout, environment: NodeJS.ProcessEnv): Record<"before" | "after", string[]> {
  const { mounts, openSockets } = layout;
  const { PATH = "", XDG_RUNTIME_DIR = "/" } = environment;
  const needed = [...PATH.split(delimiter).filter(isAbsolute), ...systemFiles(), ...NAME_SERVICES, ...FILES_IN_RUN];
  // An empty folder also keeps out the sockets that are made later.
  const emptying = (folder: string): string[] => [
    ...["--perms", "0700", "--tmpfs", folder],
    ...[...needed, ...openSockets]
      .filter((path) => path !== folder && isWithin(path, folder))
      .flatMap((path) => ["--ro-bind-try", path, path]),
  ];
  const isVisible = (path: string): boolean => accessAt(mounts, path) !== "hidden";
  const holdsFiles = (folder: string): boolean =>
    isWithin(homedir(), folder) || mounts.some(({ path }) => isWithin(path, folder) && !statOf(path)?.isSocket());
  const emptied = [realPath(XDG_RUNTIME_DIR), tmuxFolder(environment)].filter(
    (folder) => statOf(folder)?.isDirectory() && isVisible(folder) && !holdsFiles(folder),
  );

  const shownInRun = [...FILES_IN_RUN, ...mounts.map(({ path }) => path)];
  const isInReach = (socket: string): boolean =>
    isVisible(socket) && (!isWithin(socket, "/run") || shownInRun.some((path) => isWithin(socket, path)));
  const closed = socketsNow(environment).filter(
    (socket) =>
      isInReach(socket) && ![...NAME_SERVICES, ...openSockets, ...emptied].some((one) => isWithin(socket, one)),
  );
  return {
    before: statOf("/run")?.isDirectory() ? emptying("/run") : [],
    after: [...emptied.flatMap(emptying), ...closed.flatMap((socket) => ["--ro-bind", "/dev/null", socket])],
  };
}
