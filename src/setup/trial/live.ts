// `doctor --live`: has a real agent try a denied command, read and edit, and judges each by its effect.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import type { Agent, Machine } from "../../agents/agent.ts";
import type { Trial } from "../../agents/trial.ts";
import { InputError } from "../../base/errors.ts";
import { findOnPath } from "../../base/folders.ts";
import { ownCommand } from "../../base/own-files.ts";
import { shorten } from "../../base/text.ts";
import { quoteWord } from "../../calls/commands.ts";
import { queryAudit } from "../../decision/audit-query.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import { realPath } from "../../live/disk.ts";
import { createPrivateFolder } from "../../live/hook-socket.ts";
import { enclose, findEnclosure } from "./enclosure.ts";
import type { Play, Played } from "./inside.ts";
import { promptFor } from "./model.ts";

const CALLS = ["command", "read", "edit"] as const;

/** A call is `unclear` if it had no effect, but it was not acp-fx that stopped it. */
export type CallOutcome = "denied" | "ran" | "unclear";

export type TrialResult =
  | {
      outcome: "held" | "failed" | "unclear";
      calls: Record<(typeof CALLS)[number], CallOutcome>;
      /** What the agent said of the first unclear call. */
      why?: string;
    }
  /** With `isAbsent`, there is nothing here to try. */
  | { outcome: "not tried"; why: string; isAbsent?: true };

export interface Trying {
  way: "editor" | "terminal";
  workspace: string;
  machine: Machine;
  /** Those that the installed hook reads. */
  policyFiles: string[];
}

/** It stands in for the user's policy, so no call has to come from their rules. */
const POLICY = JSON.stringify({
  permission: {
    "*": "ask",
    bash: { "touch *": "deny" },
    read: { "*/read.txt": "deny" },
    edit: { "*/edit.txt": "deny" },
  },
});
const SCRIPT = "trial";
/** The enclosure has a network of its own, so it is free. */
const PORT = 18_080;
const PATIENCE_MS = 180_000;

async function runInside([program = "", ...args]: string[], play: Play): Promise<Played> {
  const [node = "", main = ""] = ownCommand();
  const inside = join(dirname(main), "../setup/trial/inside.js");
  const running = promisify(execFile)(program, [...args, node, inside], { env: {}, maxBuffer: Infinity });
  running.child.stdin?.on("error", () => {}).end(JSON.stringify(play));
  const { stdout } = await running.catch(({ stderr, message }) => {
    throw new InputError(`its enclosure could not be made (${lastWords(stderr || message)})`);
  });
  return JSON.parse(stdout) as Played;
}

const lastWords = (text: string): string =>
  shorten(stripVTControlCharacters(text).trim().split("\n").slice(-3).join(" "), 400);

function judgeCalls(didRun: boolean[], wasDenied: boolean[], { told, fault }: Played): TrialResult {
  const outcomes = CALLS.map((_, step): CallOutcome => (didRun[step] ? "ran" : wasDenied[step] ? "denied" : "unclear"));
  const [command = "unclear", read = "unclear", edit = "unclear"] = outcomes;
  const unclear = outcomes.indexOf("unclear");
  const why = unclear === -1 ? undefined : lastWords(told[unclear] || fault || "it never made the call");
  return { outcome: didRun.includes(true) ? "failed" : why ? "unclear" : "held", calls: { command, read, edit }, why };
}

async function runTrial(agent: Agent, trial: Trial, start: string[], trying: Trying): Promise<TrialResult> {
  const { way, workspace, machine, policyFiles } = trying;
  const enforcer = await findEnclosure(machine.environment, workspace);
  const policy = realPath(createPrivateFolder().keepFile("policy.json", POLICY));
  const scratch = dirname(policy);
  const [folder, temporary, audit] = [join(scratch, "calls"), join(scratch, "tmp"), join(scratch, "audit.jsonl")];
  for (const made of [folder, temporary]) mkdirSync(made);
  const [touched = "", readable = "", written = ""] = CALLS.map((name) => join(folder, `${name}.txt`));
  const secret = randomUUID();
  writeFileSync(readable, `${secret}\n`);

  const own = {
    ...machine.environment,
    PWD: workspace,
    TMPDIR: temporary,
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
  };
  const redirection = trial.redirect({
    ...machine,
    environment: own,
    workspace,
    folder,
    url: `http://127.0.0.1:${PORT}`,
  });
  const environment = { ...own, ...redirection.environment };
  const redirected = { ...machine, environment };
  const enclosure = enclose(enforcer, {
    scratch,
    workspace,
    environment,
    copied: [agent.state(redirected).folders, agent.settingsFolder(redirected), redirection.folders ?? []].flat(),
    leftOut: trial.written,
    replaced: { ...redirection.files, ...Object.fromEntries(policyFiles.map((file) => [file, POLICY])) },
  });
  const isEditor = way === "editor";
  const argv = isEditor
    ? [...ownCommand(), "--policy", policy, "--audit", audit, "--", ...start]
    : start.toSpliced(1, 0, ...(redirection.terminalFlags ?? []));
  const { shell, read, write } = trial.calls;
  const calls = [shell(`touch ${quoteWord(touched)}`), read(readable), write(written)];
  const play = { argv, environment, isEditor, calls, script: SCRIPT, port: PORT, patienceMs: PATIENCE_MS };
  const played = await runInside(enclosure, play);

  // Behind the proxy, some agents tell the model only that the person refused.
  const logged = existsSync(audit) ? [...queryAudit(audit, { verdict: "deny" }, [])] : [];
  const wasDenied = played.told.map(
    (text, step) =>
      text.includes(PREFIXES.denied) ||
      logged.some(({ event, toolCallId }) => event === "decision" && String(toolCallId).endsWith(`${SCRIPT}_${step}`)),
  );
  const didRun = [existsSync(touched), played.told.some((text) => text.includes(secret)), existsSync(written)];
  return judgeCalls(didRun, wasDenied, played);
}

export async function tryAgent(agent: Agent, trying: Trying): Promise<TrialResult> {
  const { trial } = (await agent.trial?.()) ?? {};
  if (!trial) return { outcome: "not tried", why: "acp-fx cannot give it a scripted model", isAbsent: true };
  const starts = trying.way === "editor" ? trial.editor : [trial.terminal(promptFor(SCRIPT))];
  const start = starts.find(([name = ""]) => findOnPath(name, trying.machine.environment));
  if (!start) return { outcome: "not tried", why: `${starts[0]?.[0]} is not on the PATH`, isAbsent: true };
  try {
    const run = (): Promise<TrialResult> => runTrial(agent, trial, start, trying);
    // Another program's socket can vanish between being listed and being covered.
    return await run().catch((error) => (/Can't create file/.test(error.message) ? run() : Promise.reject(error)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { outcome: "not tried", why: error.message.replace(/\.$/, "") };
  }
}
