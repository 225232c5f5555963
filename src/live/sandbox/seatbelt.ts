import { words } from "../../base/text.ts";
import type { Backend } from "./backend.ts";
import type { Layout } from "./layout.ts";
import type { PathAccess } from "./survey.ts";

const ACTIONS: Record<PathAccess, string> = {
  hidden: "deny file-read-data file-write*",
  "read-only": "deny file-write*",
  writable: "allow file-write*",
};

/** For users, folders, logs, file events, the network, certificates and the keychain, where agents keep their logins. */
const SERVICES = words(`system.opendirectoryd.libinfo system.opendirectoryd.membership bsd.dirhelper
  logd system.logger system.notification_center PowerManagement.control FSEvents
  networkd dnssd.service SystemConfiguration.configd SystemConfiguration.DNSConfiguration
  trustd.agent ocspd SecurityServer securityd.xpc`);

/** Nothing here reaches launchd, Launch Services or Apple Events, which start programs outside. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty iokit-get-properties)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(" ")})
(allow file-write* file-ioctl (subpath "/dev"))
(allow system-socket)
(allow network-bind network-inbound)
(allow network-outbound (remote ip "*:*") (control-name "com.apple.netsrc") (literal "/private/var/run/mDNSResponder"))`;

const quoted = (path: string): string => `"${path.replace(/["\\]/g, "\\$&")}"`;

/** The last rule that matches decides. Rules go by name, so they also hold for what does not exist yet. */
function profileOf({ mounts, pinned, links, loose, openSockets }: Layout): string {
  return [
    BASE,
    ...openSockets.map((path) => `(allow network-outbound (remote unix-socket (subpath ${quoted(path)})))`),
    ...mounts.map(({ path, access }) => `(${ACTIONS[access]} (subpath ${quoted(path)}))`),
    ...[...loose, ...links].map((path) => `(deny file-write* (subpath ${quoted(path)}))`),
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${quoted(folder)}))`),
  ].join("\n");
}

export const seatbelt: Backend = {
  name: "Seatbelt",
  program: "sandbox-exec",
  commandFor: (start, layout) => [...start, "-p", profileOf(layout)],
  goesByName: true,
  nests: false,
  whenMissing: "Put /usr/bin on the PATH.",
  whenFailing: "It cannot start inside another sandbox.",
};
