import { closeSync, openSync, readSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { errorCode, InputError, withFile } from "./errors.ts";

export interface TextEncoding {
  name: "utf-8" | "utf-16le" | "utf-16be";
  bom: boolean;
}

export interface TextFile {
  text: string;
  encoding: TextEncoding;
}

const BLOCK_BYTES = 64 * 1024;
const LOCK_ATTEMPTS = 200;
const LOCK_RETRY_MS = 25;

/** Reads in blocks and never seeks, so that a pipe works as well as a file. Each block overwrites the one before. */
export function* readBlocks(file: string): Generator<Buffer> {
  const descriptor = withFile(file, "read", () => openSync(file, "r"));
  try {
    const block = Buffer.allocUnsafe(BLOCK_BYTES);
    for (;;) {
      const length = withFile(file, "read", () => readSync(descriptor, block));
      if (length === 0) return;
      yield block.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

export function detectEncoding(start: Buffer): TextEncoding {
  if (start[0] === 0xff && start[1] === 0xfe) return { name: "utf-16le", bom: true };
  if (start[0] === 0xfe && start[1] === 0xff) return { name: "utf-16be", bom: true };
  if (start[0] !== 0 && start[1] === 0) return { name: "utf-16le", bom: false };
  if (start[0] === 0 && start[1]) return { name: "utf-16be", bom: false };
  return { name: "utf-8", bom: start[0] === 0xef && start[1] === 0xbb && start[2] === 0xbf };
}

export function isLargerThan(file: string, limitMiB: number): boolean {
  return withFile(file, "read", () => statSync(file)).size > limitMiB * 2 ** 20;
}

export function readTextFile(file: string, limitMiB: number): TextFile {
  const blocks: Buffer[] = [];
  // A pipe has no size until it has been read.
  const isTooLarge = isLargerThan(file, limitMiB);
  let size = 0;
  for (const block of readBlocks(file)) {
    size += block.length;
    if (isTooLarge || size > limitMiB * 2 ** 20) {
      throw new InputError(`${file}: over the limit of ${limitMiB} MiB. Check that it is the right file, or split it.`);
    }
    blocks.push(Buffer.from(block));
  }
  const bytes = Buffer.concat(blocks);
  const encoding = detectEncoding(bytes);
  try {
    return { text: new TextDecoder(encoding.name, { fatal: true }).decode(bytes), encoding };
  } catch {
    const [before = ""] = new TextDecoder(encoding.name).decode(bytes).split("\ufffd");
    const lines = before.split("\n");
    const place = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new InputError(`${place}: not UTF-8 or UTF-16 text. Check that it is the right file, and save it as UTF-8.`);
  }
}

function encode({ text, encoding }: TextFile): Buffer {
  const marked = encoding.bom ? `\ufeff${text}` : text;
  if (encoding.name === "utf-8") return Buffer.from(marked);
  const bytes = Buffer.from(marked, "utf16le");
  return encoding.name === "utf-16be" ? bytes.swap16() : bytes;
}

/** Keeps two edits of one file from each undoing the other. */
export async function withLock<T>(file: string, work: () => T): Promise<T> {
  const lock = `${withFile(file, "read", () => realpathSync(file))}.lock`;
  const tryLock = (): boolean => {
    try {
      closeSync(openSync(lock, "wx"));
      return true;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
      return false;
    }
  };
  for (let attempt = 0; !withFile(file, "write", tryLock); attempt++) {
    if (attempt === LOCK_ATTEMPTS)
      throw new InputError(`${file}: another acp-fx is changing it. If none is running, remove ${lock}.`);
    await new Promise((resolve) => setTimeout(resolve, LOCK_RETRY_MS));
  }
  try {
    return work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** Replaces a file in one step. Its mode, and a symbolic link to it, survive. */
export function writeTextFile(file: string, content: string | TextFile, newMode = 0o666): void {
  withFile(file, "write", () => {
    const existing = statSync(file, { throwIfNoEntry: false });
    const bytes = typeof content === "string" ? content : encode(content);
    if (existing && !existing.isFile()) return writeFileSync(file, bytes);
    const target = existing ? realpathSync(file) : file;
    const temporary = `${target}.${process.pid}.tmp`;
    try {
      writeFileSync(temporary, bytes, { mode: existing?.mode ?? newMode, flag: "wx", flush: true });
      renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}
