// Where an agent's hook reaches the proxy. A hook writes its payload as one line, and waits for one line back.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Writable } from "node:stream";
import { MAX_FRAME_BYTES } from "../acp/frames.ts";
import type { ByteString } from "../base/bytes.ts";
import { withFile } from "../base/errors.ts";
import { createLineSplitter } from "../base/lines.ts";
import type { HookOutcome } from "../model/hook.ts";

export interface HookListener {
  onCall(id: number, raw: ByteString): void;
  onGone(id: number): void;
}

export interface HookSocket {
  listen(listener: HookListener): void;
  answer(id: number, outcome: HookOutcome, reason?: string): void;
}

export interface PrivateFolder {
  socketPath: string;
  keepFile(name: string, text: string): string;
}

/** A socket's path can be about 100 bytes long. */
const LONGEST_PARENT = 70;

const privateFolders: string[] = [];

function removePrivateFolders(): void {
  for (const folder of privateFolders) rmSync(folder, { recursive: true, force: true });
}

let cleaner: Writable | undefined;

/** A proxy that is killed removes nothing. `xargs` waits for the end of its input, which comes however the proxy goes. */
function removeAfterDeath(folder: string): void {
  if (!cleaner) {
    const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, detached: true, windowsHide: true };
    const child = spawn("xargs", ["-0", "rm", "-rf", "--"], { ...options, stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", () => {}).unref();
    cleaner = child.stdin.on("error", () => {});
  }
  cleaner.write(`${resolve(folder)}\0`);
}

/** Only this user can enter it, and it goes when the proxy does. */
export function createPrivateFolder(): PrivateFolder {
  const parent = Buffer.byteLength(tmpdir()) <= LONGEST_PARENT || process.platform === "win32" ? tmpdir() : "/tmp";
  const folder = withFile(parent, "write", () => mkdtempSync(join(parent, "acp-fx-")));
  if (privateFolders.push(folder) === 1) process.once("exit", removePrivateFolders);
  setImmediate(removeAfterDeath, folder);
  return {
    socketPath: join(folder, "hook.sock"),
    keepFile(name, text) {
      const file = join(folder, name);
      withFile(file, "write", () => writeFileSync(file, text, { mode: 0o600 }));
      return file;
    },
  };
}

export function createHookSocket(path: string, onFailure: (error: Error) => void): HookSocket {
  const waiting = new Map<number, Socket>();
  let count = 0;

  function accept(socket: Socket, { onCall, onGone }: HookListener): void {
    const splitter = createLineSplitter(MAX_FRAME_BYTES);
    let id: number | undefined;
    const onLine = (raw: ByteString): void => {
      if (id !== undefined) return;
      id = ++count;
      waiting.set(id, socket);
      onCall(id, raw);
    };
    socket.unref().on("error", () => {});
    socket.on("close", () => id !== undefined && waiting.delete(id) && onGone(id));
    socket.on("data", (chunk: Buffer) => {
      try {
        splitter.push(chunk, onLine);
      } catch {
        // A hook that gets no answer blocks its call.
        socket.destroy();
      }
    });
  }

  return {
    listen: (listener) =>
      void createServer((socket) => accept(socket, listener))
        .on("error", onFailure)
        .listen(path)
        .unref(),
    answer(id, outcome, reason) {
      waiting.get(id)?.end(`${JSON.stringify({ outcome, reason })}\n`);
      waiting.delete(id);
    },
  };
}
