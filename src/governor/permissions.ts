// Sees each permission request through to exactly one answer.

import type { Id, Request, Response } from "../acp/messages.ts";
import {
  answerText,
  type Option,
  optionOfKind,
  optionsOf,
  outcomeOf,
  readAnswer,
  toolCallOf,
} from "../acp/permission.ts";
import type { TrackedCall } from "../acp/tracker.ts";
import { readCall } from "../agents/dialects.ts";
import { asObject, asString } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { targetsOf } from "../calls/identity.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { CallIdentity, ToolCheck } from "../decision/gateway/gateway.ts";
import { doubtAbout, type Ruling, rule } from "../decision/ruling.ts";
import type { Answer, Decider } from "../model/decision.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { referTo } from "../policy/rules.ts";
import { type Session, setBounded } from "./connection.ts";
import { type Core, PREFIXES } from "./core.ts";
import type { ModeGuard } from "./modes.ts";
import type { Passage, Ports } from "./ports.ts";

interface Pending {
  request: Request;
  session: Session;
  identity: CallIdentity;
  tracked: TrackedCall;
  options: Option[];
  plan: Plan;
  startedAt: number;
  judgement?: Judgement;
  check?: ToolCheck;
  ruling: Ruling;
  /** Set while the gateway has the request, and the editor has not seen it. */
  abort?: AbortController;
}

export interface Permissions {
  onRequest(request: Request): Passage;
  onResponse(response: Response): Passage;
  /** The agent has made another request, which may reuse an id. */
  onOtherRequest(id: Id): void;
  /** Answers what the editor has not seen, and so cannot answer. `withdraw` takes a request back from a queue. */
  cancel(matches: (pending: Pending) => boolean, withdraw: (requestKey: string) => boolean): boolean;
  checks: ReadonlySet<Promise<void>>;
  close(): void;
}

/** An "always" holds for that command in that directory, or that path. */
function grantKey({ call, context, cwd }: Plan): string | undefined {
  return call.operations.some(({ type }) => type === "unknown") || doubtAbout(call)
    ? undefined
    : JSON.stringify([cwd, targetsOf(call, context)]);
}

export function createPermissions(core: Core, modes: ModeGuard, audit: Ports["audit"]): Permissions {
  const { options, connection } = core;
  const open = new Map<string, Pending>();
  const answeredHere = new Map<string, true>();
  const grants = new WeakMap<Session, Set<string>>();
  const checks = new Set<Promise<void>>();

  function entryFor(pending: Pending, answer: Answer, by: Decider, reason = pending.ruling.reason): AuditEntry {
    const { request, identity, plan, judgement, check } = pending;
    return {
      event: "decision",
      ...identity,
      requestId: request.id.key,
      title: plan.call.title,
      kind: plan.call.kind,
      ...describePlan(plan),
      verdict: judgement?.verdict,
      gateway: check?.decision,
      answer,
      by,
      reason,
      rule: judgement?.rule && referTo(judgement.rule),
      latencyMs: Math.round((performance.now() - pending.startedAt) * 1000) / 1000,
      policyHash: options.policyHash,
      shadow: options.shadow || undefined,
    };
  }

  function end(pending: Pending, answer: Answer): void {
    pending.abort?.abort();
    pending.abort = undefined;
    pending.tracked.refused = outcomeOf(answer) !== "allowed";
    open.delete(pending.request.id.key);
  }

  function reply(pending: Pending, option: Option | undefined): void {
    end(pending, option?.kind ?? "cancelled");
    setBounded(answeredHere, pending.request.id.key, true);
    core.send("agent", answerText(pending.request.id, option));
  }

  const subjectOf = ({ plan }: Pending): string => shorten(describePlan(plan).subject, 200);

  function reject(pending: Pending, by: Decider, prefix: string, reason: string): void {
    const option = optionOfKind(pending.options, "reject_once");
    core.log(entryFor(pending, option?.kind ?? "cancelled", by, reason));
    core.tell(pending.session, `${prefix} ${subjectOf(pending)} was rejected: ${reason}`);
    reply(pending, option);
  }

  /** Allows it, or says why that is not possible. */
  function allow(pending: Pending, by: Decider, reason: string): string | undefined {
    const option = optionOfKind(pending.options, "allow_once");
    if (!option) return "the agent offers no way to allow it just once";
    if (pending.plan.call.kind === "switch_mode" && modes.stopsRequests(pending.session, option.optionId)) {
      return "allowing it would switch to a mode that stops requests";
    }
    const entry = entryFor(pending, "allow_once", by, reason);
    if (audit?.(entry) === false) return "the audit log cannot be written, so nothing is allowed automatically";
    core.emit(entry);
    reply(pending, option);
    return undefined;
  }

  /** Whether the request goes on to the person. */
  function settle(pending: Pending): boolean {
    const { session, plan, check } = pending;
    pending.ruling = rule(plan.call, pending.judgement, check);
    const { verdict, by, reason } = pending.ruling;
    const outagePrefix = check?.keyRejected
      ? `${PREFIXES.keyRejected} ${PREFIXES.ungoverned}:`
      : `${PREFIXES.ungoverned}:`;
    for (const message of check?.messages ?? []) core.tell(session, message);
    if (options.shadow)
      core.tell(
        undefined,
        `${by === "outage" ? outagePrefix : PREFIXES.plain} shadow: ${verdict} for ${subjectOf(pending)}: ${reason}`,
      );
    if (!core.enforces) return true;

    const isGranted = verdict === "ask" && by !== "outage" && grants.get(session)?.has(grantKey(plan) ?? "");
    if (verdict === "allow" || isGranted) {
      const obstacle = isGranted
        ? allow(pending, "grant", "the person allowed it for this session")
        : allow(pending, by, reason);
      if (obstacle === undefined) return false;
      pending.ruling = { verdict: "ask", by, reason: obstacle };
      if (!options.unattended) core.tell(session, `${PREFIXES.approval} ${subjectOf(pending)}: ${obstacle}`);
    }
    if (verdict === "deny")
      reject(pending, by, reason.startsWith("approval-") ? PREFIXES.approval : PREFIXES.denied, reason);
    else if (by === "outage" && (options.unattended || options.gateway?.failsClosed))
      reject(pending, by, outagePrefix, reason);
    else if (options.unattended)
      reject(pending, by, PREFIXES.approval, `nobody is here to ask (${pending.ruling.reason})`);
    else if (by === "outage") core.tell(session, `${outagePrefix} ${reason}. You decide about ${subjectOf(pending)}`);
    else if (by === "gateway" && verdict === "ask")
      core.tell(session, `${PREFIXES.approval} ${subjectOf(pending)}: ${reason}`);
    return open.get(pending.request.id.key) === pending;
  }

  function consultGateway(pending: Pending, check: Promise<ToolCheck>): void {
    const done = check.then((result) => {
      checks.delete(done);
      if (!pending.abort) return;
      pending.abort = undefined;
      pending.check = result;
      if (settle(pending)) core.sendToEditor(pending.session, pending.request.text, pending.request.id.key);
    });
    checks.add(done);
  }

  function cancelUnseen(pending: Pending): void {
    core.log(entryFor(pending, "cancelled", "person", "cancelled before the editor saw it"));
    reply(pending, undefined);
  }

  function abandon(pending: Pending): void {
    core.log(entryFor(pending, "unanswered", "person"));
    end(pending, "unanswered");
  }

  function onOtherRequest({ key }: Id): void {
    const earlier = open.get(key);
    if (earlier) abandon(earlier);
    answeredHere.delete(key);
  }

  function onRequest(request: Request): Passage {
    const startedAt = performance.now();
    onOtherRequest(request.id);
    const session = connection.session(request.params.sessionId);
    const { call: tracked, earlier } = session.calls.request(
      toolCallOf(request.params),
      connection.protocolVersion >= 2,
    );
    const plan = core.plan(readCall(connection.dialect, tracked.fields, earlier), session, true);
    const judgement = options.policy && judge(options.policy, plan);
    const identity = { sessionId: session.id, toolCallId: tracked.fields.toolCallId ?? "" };
    const ruling = rule(plan.call, judgement, undefined);
    const pending: Pending = {
      request,
      session,
      identity,
      tracked,
      options: optionsOf(request.params),
      plan,
      startedAt,
      judgement,
      ruling,
    };
    setBounded(open, request.id.key, pending);
    core.emit({ event: "request", requestId: request.id.key, identity, options: pending.options, plan, judgement });

    if (core.enforces && session.turn === "cancelled") {
      cancelUnseen(pending);
      return "hold";
    }
    if (!options.gateway || judgement?.verdict === "deny") return settle(pending) ? "pass" : "hold";
    pending.abort = new AbortController();
    consultGateway(pending, options.gateway.checkTool(identity, plan, pending.abort.signal));
    return "hold";
  }

  /** Told "always", an agent stops asking, and then no rule holds. So it hears "once", and we do the remembering. */
  function grant(pending: Pending, once: Option): Passage {
    const key = grantKey(pending.plan);
    if (key) grants.set(pending.session, (grants.get(pending.session) ?? new Set()).add(key));
    core.log(entryFor(pending, "allow_once", "person", `${pending.ruling.reason}; "always" was passed on as "once"`));
    reply(pending, once);
    return "hold";
  }

  function onResponse(response: Response): Passage {
    const pending = open.get(response.id.key);
    // The agent must not hear a second answer, nor one to a request that the editor was never shown.
    if (pending ? pending.abort : answeredHere.has(response.id.key)) return "hold";
    if (!pending) return "pass";
    const { session, plan } = pending;
    const { answer, optionId } = readAnswer(response, pending.options);
    const picksMode = plan.call.kind === "switch_mode" && outcomeOf(answer) === "allowed";
    const once = optionOfKind(pending.options, "allow_once");
    if (core.enforces && answer === "allow_always" && once && !picksMode) return grant(pending, once);

    const mode = asString(optionId) ?? "";
    const silences = answer === "allow_always" || (picksMode && modes.stopsRequests(session, mode));
    if (core.governs && silences) {
      const why = `the option "${mode}" stops the agent from asking`;
      core.log({
        event: "mode",
        sessionId: session.id,
        mode,
        by: "person",
        outcome: core.refusesBypass ? "refused" : "ungoverned",
      });
      if (core.refusesBypass) {
        reject(
          pending,
          options.policy ? "policy" : "gateway",
          PREFIXES.denied,
          `${why}. Choose another, or start acp-fx with --keep-mode`,
        );
        return "hold";
      }
      core.tell(session, `${PREFIXES.ungoverned}: ${why}`);
    }
    core.log(
      entryFor(
        pending,
        answer,
        "person",
        response.error ? `the editor answered with an error: ${asString(asObject(response.error).message)}` : undefined,
      ),
    );
    end(pending, answer);
    return "pass";
  }

  function cancel(matches: (pending: Pending) => boolean, withdraw: (requestKey: string) => boolean): boolean {
    const unseen = [...open.values()].filter(
      (pending) => matches(pending) && (pending.abort || withdraw(pending.request.id.key)),
    );
    unseen.forEach(cancelUnseen);
    return unseen.length > 0;
  }

  return { onRequest, onResponse, onOtherRequest, cancel, checks, close: () => [...open.values()].forEach(abandon) };
}
