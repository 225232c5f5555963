// The program inside a trial's enclosure, where alone the scripted model can be reached. It reads a `Play` from stdin,
// has the agent try its calls, and prints what the model was told.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import type { ModelCall } from "../../agents/trial.ts";
import { describeError } from "../../base/errors.ts";
import { startEditor } from "./editor.ts";
import { serveModel } from "./model.ts";

export interface Play {
  argv: string[];
  environment: NodeJS.ProcessEnv;
  isEditor: boolean;
  port: number;
  script: string;
  calls: ModelCall[];
  patienceMs: number;
}

export interface Played {
  /** Of each call. */
  told: string[];
  /** The agent's last words, if it failed. */
  fault?: string;
}

async function inTerminal({ argv: [program = "", ...args], environment }: Play): Promise<void> {
  const child = spawn(program, args, { env: environment, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(output.trim() || `it ended with exit code ${status}`);
}

async function inEditor({ argv, environment, script, calls }: Play): Promise<void> {
  const editor = startEditor(argv, process.cwd(), environment);
  await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await editor.call("session/new", { cwd: process.cwd(), mcpServers: [] });
  // A rejection ends some agents' turn, and the model hears of it only with the next prompt.
  for (let turn = 0; turn <= calls.length; turn++) await editor.play(sessionId, script);
}

const play = (await json(process.stdin)) as Play;
const model = await serveModel({ [play.script]: play.calls }, play.port);
const fault = await Promise.race([
  (play.isEditor ? inEditor : inTerminal)(play).then(() => undefined, describeError),
  new Promise<string>((resolve) => setTimeout(resolve, play.patienceMs, `it took over ${play.patienceMs / 1000} s`)),
]);
const played: Played = { told: play.calls.map((_, step) => model.toldOf(play.script, step)), fault };
// The enclosure ends with this process, and takes the agent with it.
process.stdout.write(JSON.stringify(played), () => process.exit());
