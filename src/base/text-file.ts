import {
  closeSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { errorCode, InputError, withFile } from "./errors.ts";

export interface TextFile {
  text: string;
  /** What its byte order mark says. With none, it is UTF-8. */
  encoding: "utf-8" | "utf-16le" | "utf-16be" | null;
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

export function isLargerThan(file: string, limitMiB: number): boolean {
  return withFile(file, "read", () => statSync(file)).size > limitMiB * 2 ** 20;
}

export function readTextFile(file: string, limitMiB: number, read = readBlocks): TextFile {
  const blocks: Buffer[] = [];
  // A pipe has no size until it has been read.
  const isTooLarge = isLargerThan(file, limitMiB);
  let size = 0;
  for (const block of read(file)) {
    size += block.length;
    if (isTooLarge || size > limitMiB * 2 ** 20) {
      throw new InputError(`${file}: over the limit of ${limitMiB} MiB. Check that it is the right file, or split it.`);
    }
    blocks.push(Buffer.from(block));
  }
  return decode(Buffer.concat(blocks), file);
}

function decode(bytes: Buffer, file: string): TextFile {
  // UTF-16 with no byte order mark can pass for UTF-8, and would then fail with a message that points nowhere.
  if (bytes.subarray(0, 2).includes(0))
    throw new InputError(`${file}:1:1: not text, or UTF-16 with no byte order mark. Save it as UTF-8.`);
  const encoding = getBOMEncoding(bytes);
  try {
    return { text: new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(bytes), encoding };
  } catch {
    const [before = ""] = new TextDecoder(encoding ?? "utf-8").decode(bytes).split("\ufffd");
    const lines = before.split("\n");
    const place = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new InputError(`${place}: not UTF-8 or UTF-16 text. Check that it is the right file, and save it as UTF-8.`);
  }
}

function encode({ text, encoding }: TextFile): Buffer {
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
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

function piecesOf(content: string | TextFile | Generator<string>): Iterable<string | Buffer> {
  if (typeof content === "string") return [content];
  return "text" in content ? [encode(content)] : content;
}

function writePieces(file: string, pieces: Iterable<string | Buffer>, flag: string, mode?: number): void {
  const descriptor = openSync(file, flag, mode);
  try {
    for (const piece of pieces) writeFileSync(descriptor, piece);
    if (fstatSync(descriptor).isFile()) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces a file in one step. Its mode, and a symbolic link to it, survive. A long text can come in pieces. */
export function writeTextFile(file: string, content: string | TextFile | Generator<string>, newMode = 0o666): void {
  withFile(file, "write", () => {
    const existing = statSync(file, { throwIfNoEntry: false });
    const pieces = piecesOf(content);
    if (existing && !existing.isFile()) return writePieces(file, pieces, "w");
    const target = existing ? realpathSync(file) : file;
    const temporary = `${target}.${process.pid}.tmp`;
    try {
      writePieces(temporary, pieces, "wx", existing?.mode ?? newMode);
      renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}
