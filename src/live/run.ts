// Puts a live session together: the policy, the gateway, the recording, the audit log and the agent.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isFolder } from "../base/folders.ts";
import { checkOutput } from "../base/output-check.ts";
import { defaultAuditLog, defaultRecordingFolder } from "../base/own-files.ts";
import { printable } from "../base/text.ts";
import { createAuditLog, originOf } from "../decision/audit-log.ts";
import type { ReviewerFlags } from "../decision/reviewer/config.ts";
import type { Context } from "../plan/context.ts";
import { createJournal } from "../recording/journal.ts";
import { maskHeader } from "../recording/mask-records.ts";
import type { Header } from "../recording/records.ts";
import { createSessionWriter } from "../recording/writer.ts";
import { createMasker } from "../secrets/masker.ts";
import { prepareLaunch } from "./agent-environment.ts";
import { startAgent } from "./agent-process.ts";
import { liveContext } from "./disk.ts";
import { refuseToStart } from "./refusal.ts";
import { relay } from "./relay.ts";
import type { Started } from "./sandbox/start.ts";

export interface ProxyFlags extends ReviewerFlags {
  policy?: string[];
  gateway?: boolean;
  unattended?: boolean;
  shadow?: boolean;
  keepMode?: boolean;
  /** Which agent the command line starts, where it does not tell. */
  agent?: string;
  audit?: string;
  sandbox?: "os" | "auto" | "none";
  mask?: boolean;
}

const namesFile = (output: string | undefined): output is string =>
  output !== undefined && !isFolder(output) && !/[\\/]$/.test(output);

function recordingFile(output: string | undefined): string {
  if (namesFile(output)) return output;
  const stamp = new Date().toISOString().replace(/[:.]/g, "-");
  return join(output ?? defaultRecordingFolder(), `${stamp}-${process.pid}.msgpack`);
}

/** `recording` is absent when only governing. Resolves with the exit code. */
export async function runProxy(argv: string[], flags: ProxyFlags, recording?: { output?: string }): Promise<number> {
  const governs = Boolean(flags.policy || flags.gateway);
  const file = recording && recordingFile(recording.output);
  const auditFile = flags.audit ?? (governs ? defaultAuditLog() : undefined);
  const context = liveContext(process.cwd(), [...(flags.policy ?? []), auditFile ?? [], file ?? []].flat());
  const launch = prepareLaunch(argv, process.env, { keepMode: flags.keepMode, shadow: flags.shadow, governs });
  const governance =
    governs && auditFile !== undefined
      ? (await import("./governance.ts")).setUpGovernance(flags, context, launch, auditFile)
      : undefined;
  const wantsSandbox = flags.sandbox === "os" || flags.sandbox === "auto";
  const refusal = governance?.admission?.whyNot(context, wantsSandbox);
  if (refusal) return refuseToStart(refusal);

  const masker =
    flags.mask === false
      ? undefined
      : createMasker({ environment: { ...process.env, GATEWAY_TOKEN: governance?.credential } });
  const say = (message: string): void => void process.stderr.write(`${printable(masker?.text(message) ?? message)}\n`);

  const onRecordingFailure = (reason: string): void =>
    say(`acp-fx: cannot write to ${file}: ${reason}. The session goes on, with a gap in the recording.`);
  const plainHeader: Header = {
    command: launch.argv,
    cwd: context.workspace,
    home: homedir(),
    pathFlavour: context.flavour ?? "posix",
    protectedPaths: [...(context.protectedPaths ?? [])],
    startedAt: new Date().toISOString(),
    masked: false,
    reviewer: flags.reviewerModel,
  };
  const header = masker ? maskHeader(plainHeader, masker) : plainHeader;
  const writer = file === undefined ? undefined : createSessionWriter(file, header, onRecordingFailure);
  const journal = writer || masker ? createJournal(writer, masker, onRecordingFailure) : undefined;
  const origin = originOf(context);
  const auditLog =
    auditFile === undefined
      ? undefined
      : createAuditLog(auditFile, origin, masker, (reason) =>
          say(
            `acp-fx: cannot write the audit log ${auditFile}: ${reason}. Nothing is allowed automatically until that is mended.`,
          ),
        );

  const prepared = governance?.oversight?.launch ?? launch;
  async function start(): Promise<Started> {
    if (auditFile) checkOutput(auditFile, "an audit log", [flags.policy ?? [], file ?? []].flat());
    const policy = governance?.options.policy;
    if (!policy || !wantsSandbox) return { agent: await startAgent(prepared.argv, prepared.environment) };
    const { startInSandbox } = await import("./sandbox/start.ts");
    const output = recording?.output;
    return startInSandbox({
      policy,
      context,
      launch: prepared,
      agentName: flags.agent,
      isRequired: flags.sandbox === "os",
      auditFile,
      hookFolder: governance.oversight?.privateFolder,
      recordingFolder: namesFile(output) ? undefined : output,
    });
  }
  const { agent, sandbox, summary, warning } = await start().catch((error: unknown) => {
    writer?.discard();
    throw error;
  });
  if (governance) say(`acp-fx: ${governance.summary}; audit log ${auditFile}`);
  if (summary) say(`acp-fx: ${summary}`);
  if (file) say(`acp-fx: recording to ${resolve(file)}`);
  for (const note of launch.notes) say(`acp-fx: ${note}`);

  const { unattended, shadow, keepMode } = flags;
  const reviewer = governance?.reviewerWith(masker, () => journal?.flush());
  const whyNoSession = (place: Context): string | undefined => governance?.admission?.whyNot(place, Boolean(sandbox));
  const status = await relay(
    agent,
    { context, unattended, shadow, keepMode, sandbox, whyNoSession, ...governance?.options, reviewer },
    {
      journal,
      say,
      onPrompt: governance?.sessions?.add,
      audit:
        auditLog &&
        ((entry) => {
          journal?.prepareFor(entry);
          return auditLog(entry);
        }),
      onStart(started, feeding) {
        governance?.onStart(started, say);
        if (warning) started.announce(warning);
        governance?.oversight?.onStart(started, feeding);
      },
      onEvent(event, running) {
        if (event.event === "agent") origin.agent = event.dialect.id;
        if (event.event === "warning") say(event.message);
        const note = event.event === "agent" && launch.notesByAgent.get(event.dialect.id);
        if (note) say(`acp-fx: ${note}`);
        if (event.event === "hook-end") governance?.oversight?.answer(event.id, event.outcome, event.reason);
        if (event.event === "agent") governance?.onAgent(running, event.dialect);
      },
    },
  );
  writer?.close();
  return status;
}
