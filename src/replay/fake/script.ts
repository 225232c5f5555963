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
import { createCallTracker } from "../../acp/tracker.ts";
import type { HookCall } from "../../agents/agent.ts";
import { readHookInput } from "../../agents/hook-call.ts";
import { findAgent } from "../../agents/registry.ts";
import { decodeText } from "../../base/bytes.ts";
import { InputError } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import { isLargerThan } from "../../base/text-file.ts";
import { isQuestionKey, questionKey } from "../../governor/hook-question.ts";
import { outcomeOf } from "../../model/decision.ts";
import type { HookReport, Oversight } from "../../model/hook.ts";
import type { Recording } from "../../recording/reader.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { asProxyRecorded } from "./editor-log.ts";
import { createStoryboard, type Scene, type Step } from "./storyboard.ts";

export interface Script {
  scenes: Scene[];
  workspace: string;
  home: string;
  /** How the proxy had prepared the agent, if it had. */
  oversight?: Oversight;
}

const LIMIT_MIB = 256;

/** A payload that was not understood is reported all the same, for the proxy to block again. */
function callIn({ agent, raw }: HookReport): HookCall | undefined {
  const hook = findAgent(agent)?.hook;
  try {
    return hook && readHookInput(hook, decodeText(raw)).waiting;
  } catch {
    return undefined;
  }
}

export function readScript({ file, header, records }: Recording): Script {
  if (isLargerThan(file, LIMIT_MIB))
    throw new InputError(
      `${file}: over the limit of ${LIMIT_MIB} MiB for \`fake\`. Make it smaller with \`acp-fx mask --calls-only\`.`,
    );
  const board = createStoryboard();
  const requests = createOpenRequests<Step>();
  const hooks = new Map<string, Step>();
  /** For each call, the latest step that asked about it. */
  const asked = new Map<unknown, Step>();
  const announced = createCallTracker();
  let oversight: Oversight | undefined;

  function addAsking(step: Step): void {
    const earlier = asked.get(step.call?.toolCallId);
    // A capture keeps acp-fx's question but not the hook's call. Behind a proxy, the agent's own request does for both.
    if (earlier?.message.type === "request" && isQuestionKey(earlier.message.id.key)) earlier.onlyFor = "editor";
    if (step.message.type === "request") requests.open(step.message.id, step);
    if (step.onlyFor !== "editor") asked.set(step.call?.toolCallId, step);
    board.add(step);
  }

  function addQuestion(message: Request, t: number): void {
    const { toolCallId } = toolCallOf(message.params);
    const onlyFor = hooks.has(message.id.key) ? "editor" : undefined;
    addAsking({ t, message, onlyFor, call: { toolCallId: asString(toolCallId) } });
  }

  function addHookCall(report: HookReport, t: number): void {
    const { sessionId, toolCallId, toolCall } = callIn(report) ?? {};
    const message = { type: "hook", text: decodeText(report.raw), params: { sessionId } } as const;
    const id = findAgent(report.agent)?.hook?.omitsCallId ? announced.claim(toolCall?.rawInput) : toolCallId;
    const call = { toolCallId: id || undefined, title: toolCall?.title, kind: toolCall?.kind };
    const step: Step = { t, message, onlyFor: "proxy", call };
    hooks.set(questionKey(report.id), step);
    addAsking(step);
  }

  function fromAgent(message: Exclude<Message, { type: "other" }>, t: number): void {
    // Its id may be that of an earlier permission request.
    if (message.type === "request") requests.close(message.id);
    if (message.type === "request" && message.method === PERMISSION_METHOD) addQuestion(message, t);
    else board.add({ t, message });
    const update = updateOf(message) ?? {};
    const { status, toolCallId } = update;
    if (toolCallId !== undefined) announced.update(update, false);
    // A log may lack an answer, or the agent may have withdrawn its request, and the call still have run.
    const step = status === "completed" ? asked.get(toolCallId) : undefined;
    if (step && step.outcome !== "rejected") step.outcome = "allowed";
  }

  /** The proxy has the last word, since it may change the person's answer. */
  function noteAnswer(response: Response, t: number, by: "proxy" | "person"): void {
    const step = requests.find(response.id);
    if (step?.message.type !== "request") return;
    if (by === "proxy" && step.answeredAt === undefined) step.onlyFor = "proxy";
    if (by === "proxy") requests.close(response.id);
    step.outcome = outcomeOf(readAnswer(response, optionsOf(step.message.params)).answer);
    step.answeredAt = t;
  }

  function readMessage(record: Extract<SessionRecord, { type: "frame" | "sent" }>, message: Message): void {
    if (message.type === "other") return;
    const { t } = record;
    const route = record.type === "frame" ? (`from ${record.from}` as const) : (`to ${record.to}` as const);
    if (route === "from agent") fromAgent(message, t);
    else if (message.type === "response") {
      if (route === "to client") board.noteRefusal(message);
      else noteAnswer(message, t, route === "to agent" ? "proxy" : "person");
    } else if (message.type !== "request") return;
    else if (route === "from client") board.begin(message, t);
    else if (route === "to client" && isQuestionKey(message.id.key)) addQuestion(message, t);
    else if (route === "to client") Object.assign(requests.find(message.id) ?? {}, { shownText: message.text });
  }

  for (const record of header.reportedUnasked ? asProxyRecorded(records, header.reportedUnasked) : records) {
    if (record.type === "frame" || record.type === "sent")
      for (const message of parseFrame(record.raw)) readMessage(record, message);
    else if (record.type === "oversight") oversight = record;
    else if (record.type === "hook") addHookCall(record, record.t);
    else if (record.type === "hook-end") {
      const outcome = ({ pass: "allowed", block: "rejected", gone: "unanswered" } as const)[record.outcome];
      Object.assign(hooks.get(questionKey(record.id)) ?? {}, { outcome, answeredAt: record.t });
    }
  }
  const scenes = board.finish();
  if (scenes.length === 0)
    throw new InputError(`${file}: holds no session to play. Record one with \`acp-fx record\`.`);
  return { scenes, workspace: header.cwd, home: header.home, oversight };
}
