import type { Backend } from "./backend.ts";
import type { Layout } from "./layout.ts";
import type { Access } from "./survey.ts";

const ACTIONS: Record<Access, string> = {
  hidden: "deny file-read-data file-write*",
  "read-only": "deny file-write*",
  writable: "allow file-write*",
};

const quoted = (path: string): string => `"${path.replace(/["\\]/g, "\\$&")}"`;

/** The last rule that matches decides. Rules go by name, so they also hold for what does not exist yet. */
function profileOf({ mounts, pinned, loose }: Layout): string {
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    ...mounts.map(({ path, access }) => `(${ACTIONS[access]} (subpath ${quoted(path)}))`),
    ...loose.map((path) => `(deny file-write* (subpath ${quoted(path)}))`),
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${quoted(folder)}))`),
  ].join("\n");
}

export const seatbelt: Backend = {
  name: "Seatbelt",
  program: "sandbox-exec",
  argumentsFor: (layout) => ["-p", profileOf(layout)],
  whenMissing: "Put /usr/bin on the PATH.",
  whenFailing: "It cannot start inside another sandbox.",
};
