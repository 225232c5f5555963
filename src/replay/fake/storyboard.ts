// Sorts what the agent said into scenes, by the request of the editor that it belongs to.

import { type Notification, type Request, type Response, updateOf } from "../../acp/messages.ts";
import { MAKES_SESSION } from "../../acp/methods.ts";
import { createOpenRequests } from "../../acp/pairing.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Outcome } from "../../model/decision.ts";

export interface Step {
  t: number;
  message: Request | Notification | Response | { type: "hook"; text: string; params: JsonObject };
  /** A hook's call, or a request that the person never saw, is for a proxy. The proxy's own question is for an editor. */
  onlyFor?: "proxy" | "editor";
  /** For a permission request or a hook's call: what it asks about, and what the agent heard then. */
  call?: ToolCall;
  /** The request as the proxy put it to the person, which is how an editor gets it. */
  shownText?: string;
  outcome?: Outcome;
  answeredAt?: number;
}

export interface Scene {
  request: Request;
  t: number;
  /** The session that it makes or belongs to. */
  sessionId?: string;
  steps: Step[];
}

export interface Storyboard {
  begin(request: Request, t: number): void;
  add(step: Step): void;
  /** The proxy answered the editor's request itself. */
  noteRefusal(response: Response): void;
  finish(): Scene[];
}

const MISSING_ID = { text: "null", key: "" };

export const isTurn = ({ request }: Pick<Scene, "request">): boolean => request.method === "session/prompt";
export const responseOf = (scene: Scene | undefined): Response | undefined =>
  scene?.steps.map(({ message }) => message).find((message) => message.type === "response");
export const updateIn = ({ message }: Step): JsonObject => (message.type !== "hook" && updateOf(message)) || {};
export const isIdle = ({ sessionUpdate, state }: JsonObject): boolean =>
  sessionUpdate === "state_update" && state === "idle";

export const promptText = ({ prompt }: JsonObject): string =>
  asArray(prompt)
    .map((block) => asString(asObject(block).text) ?? "")
    .join("");
export const describeRequest = ({ method, params }: Request): string =>
  promptText(params) ? `${method} "${shorten(promptText(params), 80)}"` : method;

/** Stands in for a request that the log does not hold, so that what the agent said in reply still has a place. */
function missingPrompt(sessionId: string): Request {
  return { type: "request", text: "", id: MISSING_ID, method: "session/prompt", params: { sessionId } };
}

export function createStoryboard(): Storyboard {
  const scenes: Scene[] = [];
  const unanswered = createOpenRequests<Scene>();
  const running = new Set<Scene>();
  const latest = new Map<unknown, Scene>();
  const refused = new Set<Scene>();

  function begin(request: Request, t: number): Scene {
    const sessionId = MAKES_SESSION.has(request.method) ? undefined : asString(request.params.sessionId);
    const scene = { request, t, sessionId, steps: [] };
    scenes.push(scene);
    running.add(scene);
    unanswered.open(request.id, scene);
    // While a turn runs, what the agent says belongs to it, and not to a mode switch made meanwhile.
    const current = latest.get(sessionId);
    const isInTurn = current && isTurn(current) && running.has(current);
    if (sessionId !== undefined && (!isInTurn || isTurn(scene))) latest.set(sessionId, scene);
    return scene;
  }

  function addResponse(step: Step, { id, result, error }: Response): void {
    const hasStopped = "stopReason" in asObject(result);
    const scene = unanswered.close(id) ?? (hasStopped ? unanswered.close(MISSING_ID) : undefined);
    if (!scene) return;
    scene.sessionId ??= asString(asObject(result).sessionId);
    if (scene.sessionId !== undefined && !latest.has(scene.sessionId)) latest.set(scene.sessionId, scene);
    scene.steps.push(step);
    // In protocol version 2, a turn goes on after the reply.
    if (!isTurn(scene) || hasStopped || error) running.delete(scene);
  }

  return {
    begin,
    add(step) {
      if (step.message.type === "response") return addResponse(step, step.message);
      const sessionId = asString(step.message.params.sessionId);
      const own = latest.get(sessionId);
      // A subagent's session is none of the editor's, and works for a turn that is under way.
      const scene =
        own ??
        [...running].at(-1) ??
        scenes.at(-1) ??
        (sessionId === undefined ? undefined : begin(missingPrompt(sessionId), step.t));
      scene?.steps.push(step);
      if (own && isIdle(updateIn(step)) && isTurn(own) && unanswered.find(own.request.id) !== own) running.delete(own);
    },
    noteRefusal({ id }) {
      const scene = unanswered.find(id);
      if (!scene) return;
      refused.add(scene);
      running.delete(scene);
    },
    // A request that the proxy refused never reached the agent, so the agent has no lines for it.
    finish: () => scenes.filter((scene) => scene.steps.length > 0 || !refused.has(scene)),
  };
}
