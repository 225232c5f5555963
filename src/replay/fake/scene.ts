// Plays one scene: all that the agent said in reply to one request.

import {
  ERROR_CODES,
  errorText,
  type Message,
  PERMISSION_METHOD,
  type Request,
  resultText,
  stopText,
  updateOf,
  updateText,
  withId,
} from "../../acp/messages.ts";
import { optionsOf, readAnswer, toolCallOf } from "../../acp/permission.ts";
import { asObject, asString } from "../../base/json.ts";
import { outcomeOf } from "../../model/decision.ts";
import type { Client } from "./client.ts";
import { mendedResult, neverRan, rejectedNow } from "./improvise.ts";
import type { Rewrite, Terminals } from "./rewrite.ts";
import { describeRequest, responseOf, type Scene, type Step } from "./script.ts";

export interface FakeOptions {
  /** 1 is the recorded pace. Without it, there are no pauses. */
  speed?: number;
  /** Also send the recorded `fs/*` and `terminal/*` requests, which a real editor carries out. */
  editorRequests?: boolean;
  /** Resolves when there is room for more. */
  send(text: string): Promise<void>;
  report(message: string): void;
}

export interface Stage extends FakeOptions {
  client: Client;
  terminals: Terminals;
}

export interface LiveSession {
  localise?: Rewrite;
  configOptions?: unknown;
  /** One for each turn that is playing or queued. */
  turns: Set<AbortController>;
}

interface Playback {
  cancel: AbortController;
  /** Recorded updates can follow the reply. */
  state: "before-reply" | "replied";
  /** Calls that were answered otherwise than in the recording, so that their recorded updates no longer apply. */
  diverged: Set<string>;
  /** The client refused the latest call. Some agents end the turn as cancelled for that. */
  wasRefused?: boolean;
  /** The latest call diverged, so what the editor did for it must not be done. */
  skipsEditorRequests?: boolean;
}

const EDITOR_METHOD = /^(fs|terminal)\//;

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener("abort", wake);
  });
}

async function playRequest(
  stage: Stage,
  playback: Playback,
  { outcome }: Step,
  request: Request,
  text: string,
): Promise<void> {
  if (EDITOR_METHOD.test(request.method) && (!stage.editorRequests || playback.skipsEditorRequests)) return;
  const response = await stage.client.ask(request, text, playback.cancel.signal);
  if (!response) return playback.cancel.abort();
  const terminalId = asString(asObject(response.result).terminalId);
  if (terminalId !== undefined) stage.terminals.noteCreated(terminalId);
  if (request.method !== PERMISSION_METHOD) return;

  const isAllowed = outcomeOf(readAnswer(response, optionsOf(request.params)).answer) === "allowed";
  const toolCallId = asString(toolCallOf(request.params).toolCallId);
  const diverges = toolCallId !== undefined && outcome !== (isAllowed ? "allowed" : "rejected");
  playback.wasRefused = !isAllowed;
  playback.skipsEditorRequests = diverges && !playback.diverged.has(toolCallId);
  if (toolCallId !== undefined) playback.diverged.delete(toolCallId);
  if (!diverges) return;
  playback.diverged.add(toolCallId);
  await stage.send((isAllowed ? neverRan : rejectedNow)(asString(request.params.sessionId) ?? "", toolCallId));
}

function stillApplies(message: Message, { diverged }: Playback): boolean {
  const { toolCallId, sessionUpdate, status = "pending" } = updateOf(message) ?? {};
  if (sessionUpdate === "tool_call" && status === "pending") diverged.delete(toolCallId as string);
  return !diverged.has(toolCallId as string);
}

/** What is left to say once the steps have run out, or were cut short. */
function closingLine(stage: Stage, { state, cancel }: Playback, scene: Scene, live: Request): string | undefined {
  if (state === "replied") {
    // In protocol version 2 the reply comes first, and an update ends the turn.
    const endsByUpdate = cancel.signal.aborted && !("stopReason" in asObject(responseOf(scene)?.result));
    const idle = { sessionUpdate: "state_update", state: "idle", stopReason: "cancelled" } as const;
    return endsByUpdate ? updateText(scene.sessionId ?? "", idle) : undefined;
  }
  if (cancel.signal.aborted) return stopText(live.id, { stopReason: "cancelled" });
  stage.report(`the recording ends before the reply to ${describeRequest(scene.request)}`);
  return live.method === "session/prompt"
    ? stopText(live.id, { stopReason: "end_turn" })
    : errorText(live.id, ERROR_CODES.invalidRequest, "acp-fx fake: the recording ends here.");
}

export async function playScene(
  stage: Stage,
  session: LiveSession,
  scene: Scene,
  live: Request,
  cancel: AbortController,
): Promise<void> {
  const playback: Playback = { cancel, state: "before-reply", diverged: new Set() };
  let previous = scene.t;
  for (const step of scene.steps) {
    const { message } = step;
    const wait = stage.speed ? (step.t - previous) / stage.speed : 0;
    if (wait >= 1 && !cancel.signal.aborted) await pause(wait, cancel.signal);
    // The time that the person took to answer is theirs to take again.
    if (wait >= 1 || step.answeredAt) previous = step.answeredAt ?? step.t;
    if (cancel.signal.aborted) break;
    const text = stage.terminals.withLiveIds(session.localise?.(message.text) ?? message.text);
    if (message.type === "response") {
      playback.state = "replied";
      session.configOptions = asObject(message.result).configOptions ?? session.configOptions;
      const mended = mendedResult(message.result, playback.wasRefused);
      await stage.send(mended ? resultText(live.id, mended) : withId(text, live.id));
    } else if (message.type === "request") await playRequest(stage, playback, step, message, text);
    else if (stillApplies(message, playback)) await stage.send(text);
  }
  session.turns.delete(cancel);
  const line = closingLine(stage, playback, scene, live);
  if (line !== undefined) await stage.send(line);
}
