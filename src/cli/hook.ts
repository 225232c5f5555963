// `acp-fx hook` runs before every call of an agent, so it is a bundle of its own, without commander. An agent runs the
// call when its hook crashes, so every failure here ends in exit code 2 and a message, which is what blocks.
import { readSync, writeSync } from "node:fs";
import type { Hook } from "../agents/agent.ts";
import { readHookInput } from "../agents/hook-call.ts";
import { hostOf } from "../agents/hook-hosts.ts";
import { requireAgent } from "../agents/registry.ts";
import { describeError, errorCode, InputError } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { askProxy } from "../live/hook-client.ts";
import { judgeInTerminal, type TerminalFlags } from "../live/terminal-hook.ts";
import { createMasker } from "../secrets/masker.ts";

const BLOCKS = 2;
const USAGE = "Write `acp-fx hook AGENT --policy FILE [--shadow] [--audit FILE] [--workspace DIR]`.";

type HookFlags = TerminalFlags & { socket?: string; exitCode?: boolean };

/** Node's streams take longer to load than the call takes to judge. A pipe may be set not to wait. */
function retrying<T>(operation: () => T): T {
  for (;;) {
    try {
      return operation();
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

function write(descriptor: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) at += retrying(() => writeSync(descriptor, bytes, at));
}

function readInput(): string {
  const blocks: Buffer[] = [];
  for (;;) {
    const block = Buffer.allocUnsafe(64 * 1024);
    const length = retrying(() => readSync(0, block));
    if (length === 0)
      return Buffer.concat(blocks)
        .toString()
        .replace(/^\uFEFF/, "");
    blocks.push(block.subarray(0, length));
  }
}

const forPerson = (message: string): string =>
  `acp-fx: ${printable(createMasker({ environment: process.env }).text(message))}`;
const say = (message: string): void => write(2, `${forPerson(message)}\n`);

function readFlags(args: readonly string[]): HookFlags {
  const flags: HookFlags = { policy: [] };
  const words = args.flatMap((word) => /^(--\w+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const name = word.slice(2);
    if (!word.startsWith("-") && flags.agent === undefined) flags.agent = word;
    else if (word === "--shadow") flags.shadow = true;
    else if (word === "--exit-code") flags.exitCode = true;
    else if (
      word === `--${name}` &&
      (name === "policy" || name === "audit" || name === "workspace" || name === "socket")
    ) {
      const value = words.shift();
      if (!value || value.startsWith("--")) throw new InputError(`${word} needs a path. ${USAGE}`);
      if (name === "policy") flags.policy.push(value);
      else flags[name] = value;
    } else throw new InputError(`unexpected argument ${word}. ${USAGE}`);
  }
  return flags;
}

async function answer(args: readonly string[], onHook: (hook: Hook) => void): Promise<number> {
  const flags = readFlags(args);
  if (flags.agent === undefined) throw new InputError(`no agent is named. ${USAGE}`);
  if (flags.policy.length === 0 && flags.socket === undefined) throw new InputError(`no policy is given. ${USAGE}`);
  const named = requireAgent(flags.agent);
  if (!named.hook)
    throw new InputError(`acp-fx has no hook for ${named.name}. \`acp-fx doctor\` says what can be done.`);
  const input = readInput();
  const { id, hook } = hostOf({ id: named.id, hook: named.hook }, input);
  onHook(hook);
  const { payload, waiting } = readHookInput(hook, input);
  if (!waiting) return 0;
  const reply =
    flags.socket === undefined
      ? judgeInTerminal(hook, payload, waiting, { ...flags, agent: id }, say)
      : await askProxy(flags.socket, payload);
  const text = hook.write(reply, payload);
  if (text !== "") write(1, `${text}\n`);
  if (reply.stance !== "block" || !(hook.blocksByExitCode || flags.exitCode)) return 0;
  write(2, `${printable(reply.reason)}\n`);
  return BLOCKS;
}

/** `args` follow the word `hook`. Resolves with the exit code. */
export async function runHook(args: readonly string[]): Promise<number> {
  let hook: Hook | undefined;
  try {
    return await answer(args, (found) => (hook = found));
  } catch (error) {
    const problem = error instanceof InputError ? error.message : `internal error: ${describeError(error)}.`;
    const isShadow = args.includes("--shadow");
    say(isShadow ? `shadow: this call would be blocked: ${problem}` : `this call is blocked: ${problem}`);
    if (isShadow) return 0;
    if (hook?.ignoresStderr)
      write(1, hook.write({ stance: "block", reason: forPerson(`this call is blocked: ${problem}`) }, {}));
    return BLOCKS;
  }
}
