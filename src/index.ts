// The library. What is exported here keeps working in every later release, so it is kept small.

import { mergeFields } from "./acp/tracker.ts";
import { planCall } from "./agents/planning.ts";
import { dialectOf, findAgent, readCall } from "./agents/registry.ts";
import { toBuffer } from "./base/bytes.ts";
import { InputError } from "./base/errors.ts";
import type { JsonObject } from "./base/json.ts";
import { lookUp } from "./base/json.ts";
import { callFromSubject } from "./calls/written.ts";
import { flavourOf, NEUTRAL_PLACE } from "./model/place.ts";
import type { RuleReference, Verdict } from "./model/verdict.ts";
import { describePlan } from "./plan/plan.ts";
import { judge } from "./policy/judge.ts";
import { loadPolicyFiles } from "./policy/load.ts";
import { keyProblem } from "./policy/misspellings.ts";
import { type Policy as Layers, referTo } from "./policy/rules.ts";
import { isLoss, openRecording } from "./recording/reader.ts";
import { replayRecording } from "./replay/replay.ts";
import type { ReplayDecision, UnaskedCall } from "./replay/results.ts";
import { type ReplayReport, summarise } from "./replay/summary.ts";

export type { ReplayDecision, ReplayReport, RuleReference, UnaskedCall, Verdict };
export { InputError };

/** What `loadPolicy` gives. Its rules are not open to inspection, so that they can change shape. */
export interface Policy {
  /** As in the audit log. */
  readonly hash: string;
  /** What is legal in its files but probably not meant, each as `file:line: message`. */
  readonly warnings: readonly string[];
}

/** A category and its subject, such as `{ bash: "git push" }`; or a tool call as it is on the wire. */
export type CallToDecide = Record<string, string> | { toolCall: Record<string, unknown> };

export interface DecideOptions {
  /** Absolute. It need not exist. */
  workspace?: string;
  home?: string;
  /** Where a command runs, if not in the workspace. */
  cwd?: string;
  /** Who sent a `toolCall`: `fx`, `claude`, `codex`, `gemini`, `opencode` or `copilot`. */
  agent?: string;
}

export interface Decision {
  verdict: Verdict;
  category: string;
  subject: string;
  rule: RuleReference | null;
  reason: string;
}

export interface RecordedFrame {
  /** Milliseconds from the start. */
  t: number;
  from: "client" | "agent";
  /** As its sender wrote it, without the line feed. */
  bytes: Uint8Array;
}

const layersOf = new WeakMap<Policy, Layers>();

function layers(policy: Policy): Layers {
  const found = layersOf.get(policy);
  if (!found) throw new InputError("not a policy. Pass what loadPolicy() returned.");
  return found;
}

/** Reads policy files, in order. Throws an `InputError` that names the file, the place and the mend. */
export function loadPolicy(files: string | readonly string[]): Policy {
  const loaded = loadPolicyFiles([files].flat());
  const warnings = loaded.layers
    .flatMap((layer) => layer.warnings)
    .map(({ file, line, message }) => `${file}:${line}: ${message}`);
  const policy = Object.freeze({ hash: loaded.hash, warnings });
  layersOf.set(policy, loaded);
  return policy;
}

/** The policy's verdict on one call. It runs nothing, and does not look at the disk. */
export function decide(policy: Policy, written: CallToDecide, options: DecideOptions = {}): Decision {
  const [key, extra] = Object.keys(written);
  const value = lookUp<unknown>(written, key);
  const isToolCall = key === "toolCall" && typeof value === "object" && value !== null;
  if (key === undefined || extra || (!isToolCall && typeof value !== "string"))
    throw new InputError('not a call. Pass one category and its subject, such as { bash: "git push" }.');
  const dialect = options.agent === undefined ? dialectOf(undefined) : findAgent(options.agent);
  const problem = dialect ? keyProblem(key) : `"${options.agent}" is not a known agent. Leave it out.`;
  if (problem || !dialect) throw new InputError(problem);

  const { workspace = NEUTRAL_PLACE.workspace, home = NEUTRAL_PLACE.home, cwd } = options;
  const call = isToolCall
    ? readCall(dialect, mergeFields({}, value as JsonObject))
    : callFromSubject(key, value as string);
  const plan = planCall(cwd ? { ...call, cwd } : call, { workspace, home, flavour: flavourOf(workspace) });
  const { verdict, rule, reason } = judge(layers(policy), plan);
  const { category, subject } = describePlan(plan);
  return { verdict, category, subject, rule: rule ? { ...referTo(rule) } : null, reason };
}

/** Streams a recording's frames. If the file is damaged, all that is intact comes first, and then an `InputError`. */
export function* readRecording(file: string): Generator<RecordedFrame, void> {
  const { records, problems } = openRecording(file);
  for (const record of records)
    if (record.type === "frame") yield { t: record.t, from: record.from, bytes: toBuffer(record.raw) };
  const loss = problems.find(isLoss);
  if (loss) throw new InputError(loss.message);
}

/** What `acp-fx replay --no-mask --format json` prints. Damage is listed in `problems`. */
export async function replay(
  file: string,
  policy: Policy,
  options: { unattended?: boolean } = {},
): Promise<ReplayReport> {
  const rules = layers(policy);
  return summarise([await replayRecording(openRecording(file), { policy: rules, unattended: options.unattended })]);
}
