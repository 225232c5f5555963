// Plays one scene: all that the agent said in reply to one request.

import { setTimeout as pause } from "node:timers/promises";
import { type Request, resultText, withId } from "../../acp/messages.ts";
import { optionsOf, readAnswer } from "../../acp/permission.ts";
import { isFinal } from "../../acp/tracker.ts";
import { asObject, asString } from "../../base/json.ts";
import { failureText, isQuestionKey } from "../../governor/hook-question.ts";
import { outcomeOf } from "../../model/decision.ts";
import type { Client, Lines } from "./client.ts";
import { closingLines, divergenceText, mendedResult, mendedUpdateText } from "./improvise.ts";
import type { Rewrite, Terminals } from "./rewrite.ts";
import type { Script } from "./script.ts";
import type { Cue } from "./sessions.ts";
import { describeRequest, isIdle, isTurn, type Step, updateIn } from "./storyboard.ts";

export interface FakeOptions extends Lines {
  /** 1 is the recorded pace. Without it, there are no pauses. */
  speed?: number;
  /** Also send the recorded `fs/*` and `terminal/*` requests, which a real editor carries out. */
  editorRequests?: boolean;
  home: string;
  report(message: string): void;
}

export interface Stage extends FakeOptions {
  script: Script;
  client: Client;
  terminals: Terminals;
}

export interface Take extends Cue {
  live: Request;
  cancel: AbortController;
  localise: Rewrite;
}

interface Playback extends Take {
  /** Recorded updates can follow the reply. */
  hasReplied?: boolean;
  /** The client has heard the end. */
  hasEnded?: boolean;
  /**
   * Calls that were answered otherwise than in the recording, so that their recorded steps no longer apply. Agents
   * reuse ids, so each has whether the recorded call is over.
   */
  diverged: Map<unknown, "running" | "over">;
  /** The client refused the latest call. Some agents end the turn as cancelled for that. */
  wasRefused?: boolean;
  /** The latest call diverged, so what the editor did for it must not be done. */
  skipsEditorRequests?: boolean;
}

const EDITOR_METHOD = /^(fs|terminal)\//;

function stillApplies(step: Step, { diverged }: Playback): boolean {
  const { toolCallId, terminalId, sessionUpdate, status } = updateIn(step);
  // In protocol version 2, a command's output goes to a terminal that has the call's id.
  const id = step.call?.toolCallId ?? toolCallId ?? terminalId;
  const mayBegin = step.call || status === "pending" || (sessionUpdate === "tool_call" && !isFinal(status));
  if (step.message.type === "hook" || (mayBegin && diverged.get(id) === "over")) diverged.delete(id);
  if (!diverged.has(id)) return true;
  if (isFinal(status)) diverged.set(id, "over");
  return false;
}

async function followAnswer(stage: Stage, playback: Playback, step: Step, isAllowed: boolean): Promise<void> {
  const { message, call, outcome } = step;
  const diverges = call?.toolCallId !== undefined && outcome !== (isAllowed ? "allowed" : "rejected");
  playback.wasRefused = !isAllowed;
  playback.skipsEditorRequests = diverges;
  if (call?.toolCallId === undefined) return;
  // A hook may name a subagent's session, of which the editor knows nothing.
  const named = message.type === "request" ? asString(message.params.sessionId) : undefined;
  const sessionId = named ?? playback.scene.sessionId ?? "";
  if (diverges) {
    playback.diverged.set(call.toolCallId, outcome === "allowed" ? "running" : "over");
    await stage.send(playback.localise(divergenceText(sessionId, call, isAllowed)));
  } else if (!isAllowed && message.type === "request" && step.onlyFor && isQuestionKey(message.id.key))
    await stage.send(playback.localise(failureText(sessionId, call.toolCallId)));
}

async function playRequest(
  stage: Stage,
  playback: Playback,
  step: Step,
  request: Request,
  text: string,
): Promise<void> {
  if (EDITOR_METHOD.test(request.method) && (!stage.editorRequests || playback.skipsEditorRequests)) return;
  const response = await stage.client.ask(request, text, playback.cancel);
  if (!response) return;
  const terminalId = asString(asObject(response.result).terminalId);
  if (terminalId !== undefined) stage.terminals.noteCreated(terminalId);
  const isAllowed = outcomeOf(readAnswer(response, optionsOf(request.params)).answer) === "allowed";
  if (step.call) await followAnswer(stage, playback, step, isAllowed);
}

async function playStep(stage: Stage, playback: Playback, step: Step): Promise<void> {
  const { session, scene, live, cancel, wasRefused } = playback;
  const { message } = step;
  if ((step.onlyFor === "editor" && stage.reportHookCall) || !stillApplies(step, playback)) return;
  // With no proxy, what a proxy answered then is taken as answered alike.
  if (step.onlyFor === "proxy" && !stage.reportHookCall) {
    Object.assign(playback, { wasRefused: step.outcome === "rejected", skipsEditorRequests: false });
    return;
  }
  const localise = (text: string): string => stage.terminals.withLiveIds(playback.localise(text));
  const text = localise((stage.reportHookCall ? undefined : step.shownText) ?? message.text);
  if (message.type === "request") await playRequest(stage, playback, step, message, text);
  else if (message.type === "hook") {
    const isAllowed = await stage.client.askByHook(text, cancel);
    if (isAllowed === undefined) cancel.abort();
    else await followAnswer(stage, playback, step, isAllowed);
  } else if (message.type === "response") {
    playback.hasReplied = true;
    playback.hasEnded = !isTurn(scene) || Boolean(message.error) || "stopReason" in asObject(message.result);
    session.configOptions = asObject(message.result).configOptions ?? session.configOptions;
    const mended = mendedResult(message.result, wasRefused);
    await stage.send(mended ? resultText(live.id, mended) : withId(text, live.id));
  } else if (playback.hasReplied && isIdle(updateIn(step)) && message.params.sessionId === scene.sessionId) {
    playback.hasEnded = true;
    await stage.send(localise(mendedUpdateText(message, wasRefused)));
  } else await stage.send(text);
}

export async function playScene(stage: Stage, take: Take): Promise<void> {
  const { session, scene, live, cancel } = take;
  const { signal } = cancel;
  const playback: Playback = { ...take, diverged: new Map() };
  let previous = scene.t;
  for (const step of scene.steps) {
    const wait = stage.speed ? (step.t - previous) / stage.speed : 0;
    // It rejects at a cancel.
    if (wait >= 1) await pause(wait, undefined, { signal }).catch(() => {});
    // The time that the person took to answer is theirs to take again.
    if (wait >= 1 || step.answeredAt) previous = step.answeredAt ?? step.t;
    if (signal.aborted) break;
    await playStep(stage, playback, step);
  }
  session.turns.delete(cancel);
  if (playback.hasEnded) return;
  if (!signal.aborted) stage.report(`the recording ends before the end of ${describeRequest(scene.request)}`);
  const stopReason = signal.aborted ? "cancelled" : "end_turn";
  for (const line of closingLines(stage.script, live, stopReason, playback.hasReplied)) await stage.send(line);
}
