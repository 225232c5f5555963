// A new file is whole or absent: it is written under another name, and gets its own only when it is complete.
import { closeSync, existsSync, fsyncSync, linkSync, openSync, renameSync, rmSync, statSync, writeSync } from "node:fs";
import { errorCode, withFile } from "./errors.ts";

/** A pipe or a terminal, which has no place to go back to. */
export function isDevice(file: string): boolean {
  const existing = statSync(file, { throwIfNoEntry: false });
  return existing !== undefined && (existing.isCharacterDevice() || existing.isFIFO() || existing.isSocket());
}

/** With no `position`, it writes where the descriptor stands. */
function writeAll(descriptor: number, bytes: Buffer, position?: number): void {
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position === undefined ? null : position + done);
}

/** The first block is written last, so that what a kill leaves behind cannot pass for a file of its kind. */
function writeStartLast(descriptor: number, blocks: Iterable<Buffer>): void {
  let first: Buffer | undefined;
  let position = 0;
  for (const block of blocks) {
    if (first) writeAll(descriptor, block, position);
    first ??= block;
    position += block.length;
  }
  if (first) writeAll(descriptor, first, 0);
  fsyncSync(descriptor);
}

/** A link, unlike a rename, fails if the name has been taken meanwhile. Some file systems have none. */
function giveName(temporary: string, file: string): void {
  try {
    linkSync(temporary, file);
  } catch (error) {
    if (errorCode(error) === "EEXIST" || existsSync(file)) throw error;
    renameSync(temporary, file);
  }
}

/** Makes a new file whole or not at all, and never in place of another. A pipe or a device is simply written to. */
export function createFile(file: string, content: string | Iterable<Buffer>, mode = 0o666): void {
  const blocks = typeof content === "string" ? [Buffer.from(content)] : content;
  withFile(file, "write", () => {
    const isDirect = isDevice(file);
    const temporary = `${file}.${process.pid}.tmp`;
    const descriptor = isDirect ? openSync(file, "a") : openSync(temporary, "wx", mode);
    try {
      if (isDirect) for (const block of blocks) writeAll(descriptor, block);
      else {
        writeStartLast(descriptor, blocks);
        giveName(temporary, file);
      }
    } finally {
      closeSync(descriptor);
      if (!isDirect) rmSync(temporary, { force: true });
    }
  });
}
