// Sees each permission request through to exactly one answer.
//
//   arrives ─→ in consultation ─→ with the person ─→ ended
//
// In consultation, the gateway or the reviewer has it. It may skip either of the middle states, and a
// cancel or a reused id ends it from either.

import type { Id, Request, Response } from "../acp/messages.ts";
import { createOpenRequests } from "../acp/pairing.ts";
import { answerText, optionOfKind, optionsOf, toolCallOf } from "../acp/permission.ts";
import { readCall } from "../agents/dialects.ts";
import { forPerson } from "../calls/tools.ts";
import { type Conclusion, decide, enforces, type Wait } from "../decision/decide.ts";
import { type Authority, openInquiry, type Question } from "../decision/inquiry.ts";
import { outcomeOf } from "../model/decision.ts";
import { type Peers, REMEMBERED, type Session } from "./connection.ts";
import { type CarryOut, type Effect, emit, hold, pass, type Reaction, send } from "./effects.ts";
import type { ModeGuard } from "./modes.ts";
import {
  type Ending,
  endAsAnswered,
  endAsDecided,
  endUnanswered,
  endUnseen,
  entryOf,
  noticesOf,
  offersChoice,
  type PermissionRequest,
  whyNotAllow,
} from "./permission-request.ts";
import type { Planner } from "./planner.ts";
import type { Ports } from "./ports.ts";
import type { ReportedCalls } from "./reported-calls.ts";
import type { ShellDirectories } from "./shell-directory.ts";

type Pending = PermissionRequest & ({ state: "in-consultation"; wait: Wait } | { state: "with-person" });

export interface Permissions {
  onRequest(request: Request, session: Session): Reaction;
  onResponse(response: Response): Reaction;
  /** The agent has made a request of any kind with this id, so an earlier one with it is over. */
  retire(id: Id): Effect[];
  /** Answers what the editor has not seen, and so cannot answer. */
  cancel(matches: (asked: PermissionRequest) => boolean): Effect[];
  /** The consultations that are under way. */
  checks: ReadonlySet<Promise<void>>;
  close(): Effect[];
}

interface Needs {
  authority: Authority;
  refusesBypass: boolean;
  peers: Peers;
  planner: Planner;
  shells: ShellDirectories;
  modeOfOption: ModeGuard["modeOfOption"];
  /** Takes a request back from the queue to the editor, if it is still there. */
  withdraw(id: Id): boolean;
  standingOf: ReportedCalls["standingOf"];
  audit: Ports["audit"];
  carryOut: CarryOut;
}

export function createPermissions(needs: Needs): Permissions {
  const { authority, refusesBypass, peers, planner, withdraw, audit, carryOut } = needs;
  const pending = createOpenRequests<Pending>(REMEMBERED);
  const answeredByProxy = createOpenRequests<true>(REMEMBERED);
  const checks = new Set<Promise<void>>();

  function end(
    { request, tracked }: Pick<PermissionRequest, "request" | "tracked">,
    { answer, byProxy, effects }: Ending,
  ): Effect[] {
    const was = pending.close(request.id);
    if (was?.state === "in-consultation") was.wait.withdraw();
    if (byProxy) answeredByProxy.open(request.id, true);
    tracked.refused = outcomeOf(answer) !== "allowed";
    return effects;
  }

  /** It passes if it is for the person to answer. */
  function follow(asked: PermissionRequest, conclusion: Conclusion): Reaction {
    if (conclusion.type !== "ask") return hold(...end(asked, endAsDecided(asked, conclusion)));
    pending.open(asked.request.id, { ...asked, inquiry: conclusion.inquiry, state: "with-person" });
    return pass(...noticesOf(asked, conclusion));
  }

  function awaitConclusion(asked: PermissionRequest, wait: Wait): Reaction {
    const { request, session } = asked;
    pending.open(request.id, { ...asked, state: "in-consultation", wait });
    const done = wait.conclusion.then((conclusion) => {
      checks.delete(done);
      if (!conclusion) return;
      // There is nothing left to withdraw.
      pending.open(request.id, { ...asked, state: "with-person" });
      const { passage, effects } = follow(asked, conclusion);
      if (passage === "pass") effects.push({ type: "show", session, text: request.text, requestId: request.id });
      carryOut(effects);
    });
    checks.add(done);
    return hold();
  }

  function onRequest(request: Request, session: Session): Reaction {
    const startedAt = performance.now();
    const { call: tracked, earlier } = session.calls.request(toolCallOf(request.params), peers.protocolVersion >= 2);
    const options = optionsOf(request.params);
    const call = needs.shells.place(readCall(peers.dialect, tracked.fields, earlier), tracked, session);
    const { plan, effects: paths } = planner.onDisk(
      offersChoice(options) ? forPerson(call, "question") : call,
      session,
    );
    const modeOfOption: PermissionRequest["modeOfOption"] = (optionId) => needs.modeOfOption(session, optionId);
    const identity = { sessionId: session.id, toolCallId: tracked.fields.toolCallId ?? "" };
    const { reuse, ...standing } = needs.standingOf(session, identity.toolCallId, plan);
    const reused = reuse && session.turn !== "cancelled" && optionOfKind(options, reuse);
    if (reused) {
      // It is the call that a hook has reported, and that is logged already.
      const effects = [...paths, send("agent", answerText(request.id, reused))];
      return hold(...end({ request, tracked }, { answer: reuse, byProxy: true, effects }));
    }
    const question: Question = {
      ...standing,
      identity,
      plan,
      grants: session.grants,
      prompt: session.prompt,
      cannotAllow: whyNotAllow(plan.call, options, modeOfOption),
      cannotReject: !optionOfKind(options, "reject_once"),
      startedAt,
      audit: audit && ((record) => audit(entryOf(request.id, record))),
    };

    const crossesCancel = enforces(authority) && session.turn === "cancelled";
    const decided = crossesCancel ? undefined : decide(authority, question);
    const inquiry = decided?.inquiry ?? openInquiry(authority, question);
    const asked = { request, session, tracked, options, inquiry, modeOfOption };
    let reaction: Reaction;
    if (!decided) reaction = hold(...end(asked, endUnseen(asked)));
    else if (decided.type === "wait") reaction = awaitConclusion(asked, decided);
    else reaction = follow(asked, decided);
    const seen = emit({ event: "request", requestId: request.id.key, identity, plan, judgement: inquiry.judgement });
    return { ...reaction, effects: [...paths, seen, ...reaction.effects] };
  }

  function onResponse(response: Response): Reaction {
    const asked = pending.find(response.id);
    // The agent must not hear a second answer, nor one to a request that the editor was never shown.
    if (!asked) return answeredByProxy.find(response.id) ? hold() : pass();
    if (asked.state === "in-consultation") return hold();
    const ending = endAsAnswered(asked, response, refusesBypass);
    return { passage: ending.byProxy ? "hold" : "pass", effects: end(asked, ending) };
  }

  return {
    onRequest,
    onResponse,
    retire(id) {
      answeredByProxy.close(id);
      const earlier = pending.find(id);
      return earlier ? end(earlier, endUnanswered(earlier)) : [];
    },
    cancel: (matches) =>
      pending
        .all()
        .filter((asked) => matches(asked) && (asked.state === "in-consultation" || withdraw(asked.request.id)))
        .flatMap((asked) => end(asked, endUnseen(asked))),
    checks,
    close: () => pending.all().flatMap((asked) => end(asked, endUnanswered(asked))),
  };
}
