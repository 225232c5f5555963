// The hook of an agent in a terminal: one call, judged by `decide` and logged as behind the proxy.

import { resolve } from "node:path";
import type { Hook, HookCall } from "../agents/agent.ts";
import { PROXY_POLICY_VARIABLE } from "../agents/hook-command.ts";
import { planCall } from "../agents/planning.ts";
import { type JsonObject, stringsIn } from "../base/json.ts";
import { checkOutput } from "../base/output-check.ts";
import { defaultAuditLog, fingerprintFile } from "../base/own-files.ts";
import { TERMINAL_HOOK_ID } from "../decision/audit-entry.ts";
import { createAuditLog, originOf } from "../decision/audit-log.ts";
import { decide } from "../decision/decide.ts";
import { type CallRecord, noteAnswer, recordOf } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Call } from "../model/call.ts";
import type { HookReply } from "../model/hook.ts";
import type { Context } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import { loadPolicyFiles } from "../policy/load.ts";
import type { Policy } from "../policy/rules.ts";
import { fingerprintsIn } from "../secrets/fingerprints.ts";
import { createMasker } from "../secrets/masker.ts";
import { liveContext } from "./disk.ts";
import { LIVE_DISK } from "./listings.ts";
import { isLoggedByProxy } from "./proxy-sessions.ts";

export interface TerminalFlags {
  agent?: string;
  policy: string[];
  shadow?: boolean;
  audit?: string;
  workspace?: string;
}

/** Set inside a proxy's sandbox. The audit log is read-only there, and the proxy logs each call itself. */
export const SANDBOX_VARIABLE = "ACP_FX_SANDBOX";

/** An agent runs the call if its hook takes too long, so one that is denied as written does not wait for any listing. */
function planInTime(call: Call, context: Context, policy: Policy): Plan {
  let wantsListing = false;
  const list = (): null => {
    wantsListing = true;
    return null;
  };
  const asWritten = planCall(call, { ...context, disk: { ...LIVE_DISK, list } });
  return wantsListing && judge(policy, asWritten).verdict !== "deny" ? planCall(call, context) : asWritten;
}

export function judgeInTerminal(
  hook: Hook,
  payload: JsonObject,
  { sessionId, toolCallId, cwd = process.cwd(), call }: HookCall,
  flags: TerminalFlags,
  say: (message: string) => void,
): HookReply {
  const startedAt = performance.now();
  const policy = loadPolicyFiles(flags.policy);
  for (const { code, file, line, message } of policy.layers.flatMap(({ warnings }) => warnings))
    if (code === "foreign-key") say(`warning: ${file}:${line}: ${message}`);
  const auditFile = flags.audit ?? defaultAuditLog();
  checkOutput(auditFile, "an audit log", flags.policy);
  // The shell may stand anywhere, and rules for paths start at the workspace.
  const workspace = resolve(
    flags.workspace ?? hook.findWorkspace(payload, process.env) ?? LIVE_DISK.repositoryOf(cwd) ?? cwd,
  );
  const plan = planInTime(call, liveContext(workspace, [...flags.policy, auditFile]), policy);

  const isSandboxed = Boolean(process.env[SANDBOX_VARIABLE]);
  const memory = fingerprintsIn(fingerprintFile(), (reason) => {
    if (!isSandboxed) say(`cannot use ${fingerprintFile()}: ${reason}. A secret is masked only where it is named.`);
  });
  const masker = createMasker({ environment: process.env, memory });
  for (const path of [workspace, plan.context.home]) masker.spare(path);
  for (const text of stringsIn(call.input)) masker.learnFrom(text);
  const auditLog = createAuditLog(auditFile, originOf(plan.context, flags.agent), masker, (reason) => {
    if (!isSandboxed) say(`cannot write the audit log ${auditFile}: ${reason}.`);
  });
  const hasProxyHook = process.env[PROXY_POLICY_VARIABLE] === policy.hash;
  const isProxyLogging = isLoggedByProxy(auditFile, sessionId);
  function audit(record: CallRecord): boolean {
    // The proxy learns of a block only if its own hook gets the call too, and goes by the same rules.
    const isOnlyOurs = record.answer === "reject_once" && (!hasProxyHook || hook.stopsAtFirstBlock);
    if (isProxyLogging && !isOnlyOurs) return true;
    return auditLog({ event: "decision", requestId: TERMINAL_HOOK_ID, ...record }) || isSandboxed;
  }

  const canAsk = hook.canAsk(payload, process.env);
  const isProxyAsking = !canAsk && hasProxyHook;
  const conclusion = decide(
    { policy, policyHash: policy.hash, shadow: flags.shadow },
    {
      identity: { sessionId, toolCallId },
      plan,
      grants: new Set(),
      arrival: canAsk || isProxyAsking ? "hook" : "hook that cannot ask",
      startedAt,
      audit,
    },
  );
  if (conclusion.type === "wait") throw new Error("a hook has no gateway to wait for");
  const { inquiry, reason } = conclusion;
  if (conclusion.type === "reject") return { stance: "block", reason: conclusion.message };
  if (conclusion.type === "pass") return { stance: "pass" };
  if (conclusion.type === "allow") return { stance: "allow", reason: `${PREFIXES.plain} ${reason}` };
  if (flags.shadow) {
    audit({ ...recordOf(inquiry, "allow_once", "policy"), leftToAgent: true });
    for (const { text } of conclusion.notices) say(masker.text(text));
    return { stance: "pass" };
  }
  // The agent asks, and tells no hook the answer.
  audit(noteAnswer(inquiry, "unanswered"));
  return isProxyAsking ? { stance: "pass" } : { stance: "ask", reason: `${PREFIXES.approval} ${reason}` };
}
