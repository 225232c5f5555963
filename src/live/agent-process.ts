// Starts the agent, and makes sure that it ends.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { describeError, errorCode, InputError } from "../base/errors.ts";

export interface Exit {
  code?: number;
  signal?: string;
  /** What a shell would report. */
  status: number;
}

export interface AgentProcess {
  child: { stdin: Writable; stdout: Readable; stderr: Readable };
  /** Resolves when it has exited and all that it wrote has been read. */
  ended: Promise<Exit>;
  /** Closes its input, and stops it if it then falls silent without exiting. */
  endInput(): void;
  stop(signal?: NodeJS.Signals): void;
}

const TICK_MS = 50;
const QUIET_BEFORE_TERM_MS = 1500;
const LONGEST_BEFORE_TERM_MS = 30_000;
const TERM_BEFORE_KILL_MS = 1500;
const QUIET_AFTER_EXIT_MS = 150;
const LONGEST_AFTER_EXIT_MS = 1000;
const HAS_GROUPS = process.platform !== "win32";

export function startError(program: string, error: unknown): InputError {
  if (/\.(cmd|bat)$/i.test(program)) {
    return new InputError(
      `cannot start ${program}: a .cmd shim needs a shell, and acp-fx uses none. Give the program behind it, as in \`-- node C:\\path\\to\\cli.js\`.`,
    );
  }
  const problem = errorCode(error) === "ENOENT" ? "command not found" : describeError(error);
  return new InputError(
    `cannot start ${program}: ${problem}. Editors start with a short PATH, so give the agent's absolute path.`,
  );
}

/** Calls back after a quiet spell or a deadline. Time in which we are the ones not reading does not count. */
function whenQuiet(
  { stdout, stderr }: ChildProcessWithoutNullStreams,
  quietMs: number,
  longestMs: number,
  callback: () => void,
): void {
  let [quiet, total] = [0, 0];
  stdout.on("data", () => (quiet = 0));
  const timer = setInterval(() => {
    if ([stdout, stderr].some((stream) => stream.isPaused() && !stream.destroyed)) return;
    quiet += TICK_MS;
    total += TICK_MS;
    if (quiet < quietMs && total < longestMs) return;
    clearInterval(timer);
    callback();
  }, TICK_MS).unref();
}

/** `readGroup` is for a wrapper that puts the agent in another process group, and says which on descriptor 3. */
export async function startAgent(
  [program = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
  readGroup?: (report: Readable) => Promise<number | undefined>,
): Promise<AgentProcess> {
  let child: ChildProcessWithoutNullStreams;
  try {
    // In a group of its own, so that a signal also reaches an agent behind `sh -c`.
    const stdio = Array<"pipe">(readGroup ? 4 : 3).fill("pipe");
    child = spawn(program, args, { env, stdio, detached: HAS_GROUPS, windowsHide: true });
    if (child.pid === undefined) await once(child, "spawn");
  } catch (error) {
    throw startError(program, error);
  }
  // A closed pipe only means that the agent is gone, which its exit reports.
  child.stdin.on("error", () => {});

  let group = child.pid as number;
  void readGroup?.(child.stdio[3] as Readable).then((inner) => (group = inner ?? group));

  let isStopping = false;
  let isInputEnded = false;
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      process.kill(HAS_GROUPS ? -group : group, signal);
    } catch {
      // Nothing is left to signal.
    }
  };
  const stop = (signal: NodeJS.Signals = "SIGTERM"): void => {
    isStopping = true;
    child.stdin.end();
    signalGroup(signal);
    setTimeout(() => signalGroup("SIGKILL"), TERM_BEFORE_KILL_MS).unref();
  };

  const ended = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => {
      const finish = (pipesAreHeld: boolean): void => {
        if (isStopping || (isInputEnded && pipesAreHeld)) signalGroup("SIGKILL");
        isStopping = isInputEnded = false;
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
        resolve({
          code: code ?? undefined,
          signal: signal ?? undefined,
          status: code ?? 128 + (signal ? constants.signals[signal] : 0),
        });
      };
      child.once("close", () => finish(false));
      // A grandchild may hold the pipes open for ever.
      whenQuiet(child, QUIET_AFTER_EXIT_MS, LONGEST_AFTER_EXIT_MS, () => finish(true));
    });
  });

  const endInput = (): void => {
    isInputEnded = true;
    child.stdin.end();
    whenQuiet(child, QUIET_BEFORE_TERM_MS, LONGEST_BEFORE_TERM_MS, stop);
  };
  return { child, ended, endInput, stop };
}
