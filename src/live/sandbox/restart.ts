// A sandbox is fixed once it is made, but a session's folders arrive only after the handshake. So until the first
// session opens, another process can take the agent's place. It hears the handshake again, and the editor notices nothing.
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { MAX_FRAME_BYTES } from "../../acp/frames.ts";
import { type Message, parseFrame, parseMessages } from "../../acp/messages.ts";
import { describeError } from "../../base/errors.ts";
import { createLineSplitter } from "../../base/lines.ts";
import type { AgentProcess, Exit } from "../agent-process.ts";

export interface RestartableAgent extends AgentProcess {
  /** Ends the handshake, with `start` if the agent is to be replaced. Returns false if it is too late for that. */
  settle(start?: () => Promise<AgentProcess>): boolean;
}

const LONGEST_HANDSHAKE_BYTES = 4 * 2 ** 20;

const answerIds = (messages: Message[]): string[] =>
  messages.flatMap((message) => (message.type === "response" ? message.id.key : []));

/** Resolves once the agent has repeated these answers, which the editor already has. All else goes to `output`. */
function skipAnswers({ child }: AgentProcess, ids: Set<string>, output: PassThrough): Promise<void> {
  const splitter = createLineSplitter(MAX_FRAME_BYTES);
  return new Promise((resolve, reject) => {
    const onData = (chunk: Buffer): void => {
      try {
        splitter.push(chunk, (raw) => {
          const repeated = answerIds(parseFrame(raw)).filter((id) => ids.delete(id));
          if (repeated.length === 0) output.write(`${raw}\n`, "latin1");
        });
      } catch (error) {
        reject(error);
      }
      if (ids.size > 0) return;
      child.stdout.off("data", onData).pause();
      output.write(splitter.end() ?? "", "latin1");
      resolve();
    };
    if (ids.size === 0) resolve();
    else child.stdout.on("data", onData);
  });
}

export function restartable(first: AgentProcess): RestartableAgent {
  const child = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  const handshake = { sent: [] as Buffer[], heard: [] as Buffer[], bytes: 0, isOver: false };
  let current = Promise.resolve(first);

  const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
    handshake.bytes += chunk.length;
    handshake.isOver ||= handshake.bytes > LONGEST_HANDSHAKE_BYTES;
    if (!handshake.isOver) chunks.push(chunk);
  };
  child.stdin.on("data", keepIn(handshake.sent));
  first.child.stdout.on("data", keepIn(handshake.heard));

  function connect(agent: AgentProcess): void {
    agent.child.stdout.pipe(child.stdout, { end: false });
    child.stdin.pipe(agent.child.stdin);
  }
  first.child.stderr.pipe(child.stderr, { end: false });
  connect(first);

  async function replace(start: () => Promise<AgentProcess>, answered: Set<string>): Promise<AgentProcess> {
    child.stdin.unpipe().pause();
    first.child.stdout.unpipe().resume();
    first.stop();
    await first.ended;
    const next = await start();
    next.child.stderr.pipe(child.stderr, { end: false });
    next.child.stdin.write(Buffer.concat(handshake.sent));
    skipAnswers(next, answered, child.stdout).then(
      () => connect(next),
      () => next.stop(),
    );
    return next;
  }

  async function lastExit(): Promise<Exit> {
    await first.ended;
    handshake.isOver = true;
    try {
      return await (await current).ended;
    } catch (error) {
      child.stderr.write(`acp-fx: ${describeError(error)}\n`);
      return { code: 2, status: 2 };
    } finally {
      await Promise.all([child.stdout, child.stderr].map((stream) => finished(stream.end())));
    }
  }

  const withAgent = (use: (agent: AgentProcess) => void): void => void current.then(use, () => {});
  return {
    child,
    ended: lastExit(),
    endInput() {
      // Not before all that was written has gone on.
      child.stdin.end().once("end", () => withAgent((agent) => agent.endInput()));
    },
    stop: (signal) => withAgent((agent) => agent.stop(signal)),
    settle(start) {
      const heard = Buffer.concat(handshake.heard).toString();
      const isInTime = !handshake.isOver && (heard === "" || heard.endsWith("\n"));
      handshake.isOver = true;
      if (start && isInTime) current = replace(start, new Set(answerIds(heard.split("\n").flatMap(parseMessages))));
      return isInTime;
    },
  };
}
