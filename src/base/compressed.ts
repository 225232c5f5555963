// Old logs and transcripts are often compressed. They are told by their first bytes, whatever their names.
import type * as Zlib from "node:zlib";
import type * as Fzstd from "fzstd";
import { describeError, errorCode, InputError } from "./errors.ts";
import { lazyPackage } from "./lazy.ts";
import { readBlocks } from "./text-file.ts";

type Unpacker = (blocks: Iterable<Buffer>) => Iterable<Buffer>;

const zlib = lazyPackage<typeof Zlib>("node:zlib");
const fzstd = lazyPackage<typeof Fzstd>("fzstd");

const LIMIT_MIB = 256;
const TOO_LARGE = `it unpacks to over the limit of ${LIMIT_MIB} MiB`;
const LARGEST_WINDOW = 32 * 2 ** 20;
const BLOCK_BYTES = 64 * 1024;
/** A few bytes can stand for a whole block, so zstd is fed little at a time. */
const SIP_BYTES = 1024;

function* slices(bytes: Buffer, size: number): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

/** Node has no synchronous stream for gzip. The first block comes apart, since often no more is wanted. */
function* gunzip(blocks: Iterable<Buffer>): Generator<Buffer> {
  const { gunzipSync, constants } = zlib();
  const packed: Buffer[] = [];
  let given = 0;
  function unpack(finishFlush: number): Iterable<Buffer> {
    const options = { finishFlush, maxOutputLength: LIMIT_MIB * 2 ** 20 };
    const fresh = gunzipSync(Buffer.concat(packed), options).subarray(given);
    given += fresh.length;
    return slices(fresh, BLOCK_BYTES);
  }
  for (const block of blocks) {
    if (packed.push(block) === 1) yield* unpack(constants.Z_SYNC_FLUSH);
    if (packed.length * BLOCK_BYTES > LIMIT_MIB * 2 ** 20) throw new Error(TOO_LARGE);
  }
  try {
    yield* unpack(constants.Z_FINISH);
  } catch (error) {
    // It is cut short, and what came before the cut is good.
    if (errorCode(error) === "Z_BUF_ERROR") yield* unpack(constants.Z_SYNC_FLUSH);
    throw error;
  }
}

function* unzstd(blocks: Iterable<Buffer>): Generator<Buffer> {
  const ready: Buffer[] = [];
  let size = 0;
  const stream = new (fzstd().Decompress)((bytes) => {
    // fzstd has no limit on the window, all of which it moves for each block. `s.e` is its size.
    if (((stream as unknown as { s?: { e?: number } }).s?.e ?? 0) > LARGEST_WINDOW)
      throw new Error("its window is over the limit of 32 MiB");
    size += bytes.length;
    if (size > LIMIT_MIB * 2 ** 20) throw new Error(TOO_LARGE);
    ready.push(...slices(Buffer.from(bytes), BLOCK_BYTES));
  });
  for (const block of blocks)
    for (const sip of slices(block, SIP_BYTES)) {
      stream.push(sip);
      yield* ready.splice(0);
    }
  stream.push(new Uint8Array(), true);
  yield* ready;
}

const refuse: Unpacker = () => {
  throw new Error("only gzip and zstd can be read");
};

const UNPACKERS: [RegExp, Unpacker][] = [
  [/^1f8b/, gunzip],
  [/^(28b52ffd|5.2a4d18)/, unzstd],
  // xz, bzip2, lz4 and zip.
  [/^(fd377a58|425a683|04224d18|504b0304)/, refuse],
];

/** As `readBlocks`, but a compressed file gives what it holds. `onRead` counts the bytes on the disk. */
export function* unpackedBlocks(file: string, onRead?: (bytes: number) => void): Generator<Buffer> {
  const source = readBlocks(file);
  const { value: first } = source.next();
  if (!first) return;
  const start = first.toString("hex", 0, 4);
  const unpack = UNPACKERS.find(([magic]) => magic.test(start))?.[1];
  function* stored(): Generator<Buffer> {
    for (let block = first; block; block = source.next().value) {
      onRead?.(block.length);
      yield unpack ? Buffer.from(block) : block;
    }
  }
  try {
    yield* unpack?.(stored()) ?? stored();
  } catch (error) {
    if (error instanceof InputError) throw error;
    const why = errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? TOO_LARGE : describeError(error);
    throw new InputError(`${file}: cannot unpack: ${why}. Unpack it yourself, or restore it from a copy.`);
  } finally {
    source.return(undefined);
  }
}
