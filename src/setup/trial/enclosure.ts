// Where a trial runs: no network but its own loopback, no sockets, and a disk that it can read but not change. Settings
// or a wrapper script can send an agent anywhere, so only this makes sure that it reaches no real model.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError, withFile } from "../../base/errors.ts";
import { realPath } from "../../live/disk.ts";
import { statOf } from "../../live/sandbox/files.ts";
import { EMPTY_LAYOUT, type Layout } from "../../live/sandbox/layout.ts";
import { type Enforcer, findEnforcer, probe } from "../../live/sandbox/probe.ts";
import { closingServices } from "../../live/sandbox/services.ts";
import { isWithin } from "../../model/place.ts";
import { foldersUp } from "../../plan/disk.ts";

export interface Room {
  /** The one real folder that can be written. */
  scratch: string;
  workspace: string;
  environment: NodeJS.ProcessEnv;
  /** Each is replaced by a writable copy, without the entries that match `leftOut`. */
  copied: string[];
  leftOut: RegExp;
  /** Files, and the text that they hold inside. */
  replaced: Record<string, string>;
}

const LARGEST_COPY = 8 * 2 ** 20;

/** Rejects with an InputError where there can be no enclosure. */
export async function findEnclosure(environment: NodeJS.ProcessEnv, workspace: string): Promise<Enforcer> {
  if (process.platform !== "linux") throw new InputError("only on Linux can it be kept from reaching a real model");
  const enforcer = findEnforcer(environment, workspace);
  await probe(enforcer);
  return enforcer;
}

/** A mount needs a folder to cover. One that is made for it goes again, unless something has been put in it. */
function makeMountPoint(folder: string): void {
  const first = withFile(folder, "write", () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  if (first === undefined) return;
  process.prependOnceListener("exit", () => {
    try {
      for (const made of foldersUp(folder)) if (isWithin(made, first)) rmdirSync(made);
    } catch {}
  });
}

/** Folders and large files are not copied, but shown read-only. */
function copyOf(folder: string, { scratch, leftOut, replaced }: Room): string[] {
  makeMountPoint(folder);
  const copy = mkdtempSync(join(scratch, "state-"));
  const entries = withFile(folder, "read", () => readdirSync(folder, { withFileTypes: true }));
  const shown: string[] = [];
  for (const entry of entries.filter(({ name }) => !leftOut.test(name))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() || (entry.isFile() && (statOf(path)?.size ?? 0) > LARGEST_COPY)) shown.push(path);
    else if (entry.isFile() || entry.isSymbolicLink())
      withFile(path, "read", () => cpSync(path, join(copy, entry.name), { verbatimSymlinks: true }));
  }
  for (const [file, text] of Object.entries(replaced).filter(([file]) => realPath(dirname(file)) === folder)) {
    // It may be a link to the user's own file.
    rmSync(join(copy, basename(file)), { force: true });
    writeFileSync(join(copy, basename(file)), text);
  }
  return ["--bind", copy, folder, ...shown.flatMap((path) => ["--ro-bind", path, path])];
}

function standIn(file: string, text: string, scratch: string): string[] {
  const source = join(mkdtempSync(join(scratch, "file-")), "text");
  writeFileSync(source, text);
  return ["--ro-bind", source, realPath(file)];
}

/** The argv that goes before a command. */
export function enclose({ backend, program }: Enforcer, room: Room): string[] {
  const { scratch, workspace, environment, replaced } = room;
  const copied = [...new Set(room.copied.map((folder) => realPath(folder)))].sort();
  const elsewhere = Object.entries(replaced).filter(([file]) => !copied.includes(realPath(dirname(file))));
  const layout: Layout = { ...EMPTY_LAYOUT, mounts: [{ path: scratch, access: "writable", isFolder: true }] };
  return [
    ...backend.commandFor([program], layout, environment).slice(0, -1),
    ...copied.flatMap((folder) => copyOf(folder, room)),
    ...elsewhere.flatMap(([file, text]) => (statOf(file) ? standIn(file, text, scratch) : [])),
    // Once more, for the sockets that those mounts have brought back.
    ...closingServices(layout, environment).after,
    ...["--unshare-net", "--chdir", workspace, "--"],
  ];
}
