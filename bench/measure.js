import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs Node to its end. `talk` plays the editor; without it, stdin is closed and stdout is thrown away. */
export async function runNode(args, talk) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args);
  let stderr = "";
  child.stderr.on("data", (data) => (stderr += data));
  child.stdin.on("error", () => {});
  if (talk) talk(child);
  else {
    child.stdout.resume();
    child.stdin.end();
  }
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
  return { ms: performance.now() - startedAt, stderr };
}

/** The median of each measurement. They take turns, so that a busy moment is as likely to hit one as another. */
export async function inTurns(rounds, ...measurements) {
  const results = measurements.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measurements.entries()) results[index].push(await measure());
  return results.map(median);
}

/** An editor that prompts once, and leaves when the turn ends. It fails the run if frames are missing. */
export const promptOnce = (frames) => (child) => {
  const send = (id, method) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params: {} })}\n`);
  let bytes = 0;
  let tail = "";
  send(0, "initialize");
  child.stdout.once("data", () => send(1, "session/prompt"));
  child.stdout.on("data", (data) => {
    bytes += data.length;
    tail = (tail + data.toString("latin1", Math.max(0, data.length - 60))).slice(-60);
    if (!tail.includes("end_turn")) return;
    if (bytes < frames * 231) throw new Error(`only ${bytes} bytes arrived`);
    child.stdin.end();
  });
};

export function allowAtOnce(child) {
  child.stdout.setEncoding("utf8").on("data", (line) => {
    child.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result: { outcome: { outcome: "selected", optionId: "allow_once" } } })}\n`,
    );
  });
}

export const time = (args, talk) => async () => (await runNode(args, talk)).ms;

const fixed = (value) => value.toFixed(value < 10 ? 2 : 0);

/** Prints one row of the table. With `most`, ours may take that many times the baseline; with `least`, it is that much faster. */
export function report(work, ours, baseline, unit, { most, least, holds = true }) {
  const ratio = most ? ours / baseline : baseline / ours;
  const isMet = holds && (most ? ratio <= most : ratio >= least);
  const target = most ? `at most ${most}×` : `at least ${least}× faster`;
  console.log(
    `| ${work} | ${fixed(ours)} ${unit} | ${fixed(baseline)} ${unit} | ${ratio.toFixed(2)}× | ${target}${isMet ? "" : ": MISSED"} |`,
  );
  if (!isMet) process.exitCode = 1;
}
