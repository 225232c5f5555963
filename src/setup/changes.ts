// Makes the changes that an agent's installer has worked out: all of them, or none.
import {
  chmodSync,
  chownSync,
  closeSync,
  existsSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import type { FileChange } from "../agents/agent.ts";
import { textOf } from "../agents/settings-file.ts";
import { describeError, errorCode, InputError } from "../base/errors.ts";

export interface PlannedChange extends FileChange {
  /** Absent where the file is new. */
  before?: string;
}

type Undo = (() => void)[];

const PRIVATE = { file: 0o600, folder: 0o700 };
/** Every user's agent must read managed settings, whatever root's umask is. */
const PUBLIC = { file: 0o644, folder: 0o755 };
const BYTE_ORDER_MARK = "\ufeff";

function isLinked(file: string): boolean {
  const stats = existsSync(file) ? lstatSync(file) : undefined;
  return stats !== undefined && (stats.isSymbolicLink() || stats.nlink > 1);
}

/**
 * Leaves out what would change nothing, but for a receipt, whose time dates the other changes. A link into someone's
 * dotfiles is emptied, and never removed.
 */
export function planChanges(changes: readonly FileChange[]): PlannedChange[] {
  const planned = changes.map((change) => {
    const emptied = isLinked(change.file) ? (/\.jsonc?$/.test(change.file) ? "{}\n" : "") : undefined;
    return { ...change, text: change.text ?? emptied, before: textOf(change.file) };
  });
  const differs = ({ before, text }: PlannedChange): boolean => before !== text;
  return planned.some(differs) ? planned.filter((one) => differs(one) || (one.isReceipt && one.text)) : [];
}

/** In place, since a new file would lack the old one's links, owner, mode and access list. */
function overwrite(file: string, bytes: Buffer): void {
  const descriptor = openSync(file, "r+");
  try {
    writeFileSync(descriptor, bytes);
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** What root makes in someone's home must be theirs, or their agent could not read it. */
function settle(path: string, mode: number, { uid, gid } = statSync(dirname(realpathSync(path)))): void {
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
  chmodSync(path, mode);
}

function makeFolder(folder: string, mode: number, undo: Undo): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder), mode, undo);
  mkdirSync(folder);
  undo.push(() => rmdirSync(folder));
  settle(folder, mode);
}

function write(file: string, text: string, modes: typeof PUBLIC, undo: Undo): void {
  if (!existsSync(file)) {
    makeFolder(dirname(file), modes.folder, undo);
    writeFileSync(file, "", { mode: modes.file });
    // Through a link that led nowhere, this has made its target.
    undo.push(() => rmSync(realpathSync(file)));
    settle(file, modes.file);
  }
  const before = readFileSync(file);
  undo.push(() => before.equals(readFileSync(file)) || overwrite(file, before));
  overwrite(file, Buffer.from(before.toString().startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK + text : text));
}

function remove(file: string, undo: Undo): void {
  const [before, stats] = [readFileSync(file), statSync(file)];
  rmSync(file);
  undo.push(() => {
    writeFileSync(file, before, { mode: stats.mode });
    settle(file, stats.mode, stats);
  });
}

export function makeChanges(changes: readonly PlannedChange[], isManaged = false): void {
  const undo: Undo = [];
  // Receipts come last, so that a failure leaves their time as it was.
  for (const { file, text } of changes.toSorted((a, b) => Number(a.isReceipt ?? 0) - Number(b.isReceipt ?? 0))) {
    try {
      if (text === undefined) remove(file, undo);
      else write(file, text, isManaged ? PUBLIC : PRIVATE, undo);
    } catch (error) {
      for (const step of undo.reverse()) step();
      if (!errorCode(error)) throw error;
      const mend = isManaged ? "Run this as root" : "Make it writable, or copy the changes from --dry-run";
      throw new InputError(`${file}: cannot write: ${describeError(error)}. Nothing was changed. ${mend}.`);
    }
  }
}
