import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Where recordings and the audit log go by default: outside the workspace, where no agent commits them. */
function stateFolder(): string {
  const configured = process.env.XDG_STATE_HOME;
  return join(configured && isAbsolute(configured) ? configured : join(homedir(), ".local", "state"), "acp-fx");
}

export const defaultRecordingFolder = (): string => join(stateFolder(), "recordings");
export const fingerprintFile = (): string => join(stateFolder(), "fingerprints");
export const defaultAuditLog = (): string => join(stateFolder(), "audit.jsonl");

/** A file that ships in the package, by its path from the package's root. */
export function readPackageFile(path: string): string {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
}

/** The argv that starts this copy of acp-fx, whatever the PATH is then. */
export const ownCommand = (): string[] => [
  process.execPath,
  fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url)),
];

export function packageVersion(): string {
  return (JSON.parse(readPackageFile("package.json")) as { version: string }).version;
}
