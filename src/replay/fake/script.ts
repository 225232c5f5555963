// A recording as a script: each request of the editor, with all that the agent said in reply.

import {
  type Message,
  PERMISSION_METHOD,
  parseFrame,
  type Request,
  type Response,
  updateOf,
} from "../../acp/messages.ts";
import { createOpenRequests } from "../../acp/pairing.ts";
import { optionsOf, readAnswer, toolCallOf } from "../../acp/permission.ts";
import { InputError } from "../../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { isLargerThan } from "../../base/text-file.ts";
import type { Outcome } from "../../model/decision.ts";
import { outcomeOf } from "../../model/decision.ts";
import type { Recording } from "../../recording/reader.ts";
import type { SessionRecord } from "../../recording/records.ts";

export interface Step {
  t: number;
  message: Exclude<Message, { type: "other" }>;
  /** For a permission request: what the agent heard then. */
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

export interface Script {
  scenes: Scene[];
  workspace: string;
}

const LIMIT_MIB = 256;
const MISSING_ID = { text: "null", key: "" };

export const responseOf = (scene: Scene | undefined): Response | undefined =>
  scene?.steps.map(({ message }) => message).find((message) => message.type === "response");

/** Stands in for a request that the log does not hold, so that what the agent said in reply still has a place. */
function missingPrompt(sessionId: string): Request {
  return { type: "request", text: "", id: MISSING_ID, method: "session/prompt", params: { sessionId } };
}

export function readScript({ file, header, records }: Recording): Script {
  if (isLargerThan(file, LIMIT_MIB))
    throw new InputError(
      `${file}: over the limit of ${LIMIT_MIB} MiB for \`fake\`. Make it smaller with \`acp-fx mask --calls-only\`.`,
    );
  const scenes: Scene[] = [];
  const openScenes = createOpenRequests<Scene>();
  const latestScenes = new Map<string, Scene>();
  const openSteps = createOpenRequests<Step>();
  const answeredByProxy = new Set<string>();

  function begin(request: Request, t: number): Scene {
    const scene = { request, t, sessionId: asString(request.params.sessionId), steps: [] };
    scenes.push(scene);
    openScenes.open(request.id, scene);
    // While a turn runs, what the agent says belongs to it, and not to a mode switch made meanwhile.
    const latest = latestScenes.get(scene.sessionId ?? "");
    const isInTurn = latest?.request.method === "session/prompt" && openScenes.find(latest.request.id) === latest;
    if (scene.sessionId !== undefined && (!isInTurn || request.method === "session/prompt"))
      latestScenes.set(scene.sessionId, scene);
    return scene;
  }

  function fromAgent(message: Step["message"], t: number): void {
    const step = { t, message };
    if (message.type === "response") {
      const scene =
        openScenes.close(message.id) ??
        ("stopReason" in asObject(message.result) ? openScenes.close(MISSING_ID) : undefined);
      if (!scene) return;
      scene.sessionId ??= asString(asObject(message.result).sessionId);
      if (scene.sessionId !== undefined && !latestScenes.has(scene.sessionId)) latestScenes.set(scene.sessionId, scene);
      scene.steps.push(step);
      return;
    }
    const sessionId = asString(message.params.sessionId);
    const scene =
      latestScenes.get(sessionId ?? "") ??
      scenes.at(-1) ??
      (sessionId === undefined ? undefined : begin(missingPrompt(sessionId), t));
    scene?.steps.push(step);
    if (message.type === "request" && message.method === PERMISSION_METHOD) openSteps.open(message.id, step);
    // A log may lack an answer and still show that the call ran.
    const { status, toolCallId } = updateOf(message) ?? {};
    for (const open of status === "completed" ? openSteps.all() : []) {
      if (open.message.type === "request" && toolCallOf(open.message.params).toolCallId === toolCallId)
        open.outcome = "allowed";
    }
  }

  function noteAnswer(response: Response, t: number): void {
    const step = openSteps.close(response.id);
    if (step?.message.type !== "request") return;
    step.outcome = outcomeOf(readAnswer(response, optionsOf(step.message.params)).answer);
    step.answeredAt = t;
  }

  function read(record: Extract<SessionRecord, { type: "frame" | "sent" }>, message: Step["message"]): void {
    if (record.type === "frame" && record.from === "agent") fromAgent(message, record.t);
    else if (record.type === "sent" && record.to === "client") {
      if (message.type === "response" && openScenes.find(message.id)) answeredByProxy.add(message.id.key);
    } else if (message.type === "response") {
      if (record.type === "sent" || !record.held) noteAnswer(message, record.t);
    } else if (message.type === "request" && record.type === "frame") begin(message, record.t);
  }

  for (const record of records) {
    if (record.type !== "frame" && record.type !== "sent") continue;

    for (const message of parseFrame(record.raw)) if (message.type !== "other") read(record, message);
  }
  // A request that the proxy refused never reached the agent, so the agent has no lines for it.
  const played = scenes.filter(({ request, steps }) => steps.length > 0 || !answeredByProxy.has(request.id.key));
  if (played.length === 0)
    throw new InputError(`${file}: holds no session to play. Record one with \`acp-fx record\`.`);
  return { scenes: played, workspace: header.cwd };
}

export const promptText = ({ prompt }: JsonObject): string =>
  asArray(prompt)
    .map((block) => asString(asObject(block).text) ?? "")
    .join("");
export const describeRequest = ({ method, params }: Request): string =>
  promptText(params) ? `${method} "${shorten(promptText(params), 80)}"` : method;
