// Starts the agent inside a layout, and sees that it got there.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Launch } from "../../agents/dialect.ts";
import { InputError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { type AgentProcess, startAgent } from "../agent-process.ts";
import { realPath } from "../disk.ts";
import { createPrivateFolder } from "../hook-socket.ts";
import type { Layout } from "./layout.ts";
import type { Enforcer } from "./probe.ts";

const TRIES = 3;
const POLL_MS = 2;

export const newFolder = (): string => realPath(dirname(createPrivateFolder().socketPath));

/** Nothing, once the mark is made. If the sandbox's program gives up before that, what it said. */
async function complaintBefore(
  readyMark: string,
  { child: { stdout, stderr } }: AgentProcess,
): Promise<string | undefined> {
  // With no listener, Node throws away the output of an agent that exits at once.
  const keep = (): void => {};
  for (const stream of [stdout, stderr]) stream.on("readable", keep);
  while (!existsSync(readyMark) && stdout.readable) await setTimeout(POLL_MS);
  const complaint = existsSync(readyMark) ? undefined : String(stderr.read() ?? "it said nothing").trim();
  for (const stream of [stdout, stderr]) stream.off("readable", keep);
  return complaint;
}

/** A mount fails if another program takes its socket away just then, so it tries again with those that are left. */
export async function enter({ backend, program }: Enforcer, layout: Layout, launch: Launch): Promise<AgentProcess> {
  const { argv, environment } = launch;
  const readyMark = backend.goesByName ? undefined : join(newFolder(), "ready");
  for (let tries = 1; ; tries++) {
    const command = backend.commandFor(
      [program, ...(backend.group?.flags ?? [])],
      { ...layout, readyMark },
      environment,
    );
    const agent = await startAgent([...command, ...argv], environment, backend.group?.read);
    const complaint = readyMark && (await complaintBefore(readyMark, agent));
    if (!complaint) return agent;
    agent.child.stderr.resume();
    if (tries === TRIES) throw new InputError(`${program} failed (${shorten(complaint, 300)}).`);
  }
}
