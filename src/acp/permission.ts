import type { PermissionOption, PermissionOptionKind, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { asArray, asObject, asString, isOneOf, type JsonObject } from "../base/json.ts";
import { type Answer, OPTION_KINDS } from "../model/decision.ts";
import { type Id, type Response, resultText } from "./messages.ts";

export type Option = Pick<PermissionOption, "optionId" | "kind">;

export function optionsOf(params: JsonObject): Option[] {
  return asArray(params.options)
    .map(asObject)
    .flatMap(({ optionId, kind }) =>
      typeof optionId === "string" && isOneOf(OPTION_KINDS, kind) ? [{ optionId, kind }] : [],
    );
}

/** Option ids are the agent's own, so an option is chosen by kind. An id that two kinds share says nothing. */
export function optionOfKind(options: readonly Option[], kind: PermissionOptionKind): Option | undefined {
  return options.find(
    (option) =>
      option.kind === kind && options.every((other) => other.optionId !== option.optionId || other.kind === kind),
  );
}

export function readAnswer(response: Response, options: readonly Option[]): { answer: Answer; optionId?: string } {
  const { outcome, optionId } = asObject(asObject(response.result).outcome);
  if (outcome === "cancelled") return { answer: "cancelled" };
  const chosen = outcome === "selected" ? options.find((option) => option.optionId === optionId) : undefined;
  return { answer: chosen?.kind ?? "error", optionId: asString(optionId) };
}

/** Selects `option`, or cancels when there is none to select. */
export function answerText(id: Id, option: Option | undefined): string {
  return resultText(id, {
    outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
  } satisfies RequestPermissionResponse);
}

/** In the `_meta` of a request that acp-fx has made clearer: the fields of its tool call as the agent gave them. */
export const REPLACED_KEY = "acp-fx/replaced";

/** The tool call that the agent asks about, in protocol version 1 or 2. */
export function toolCallOf(params: JsonObject): JsonObject {
  return { ...shownCallOf(params), ...asObject(asObject(params._meta)[REPLACED_KEY]) };
}

function shownCallOf(params: JsonObject): JsonObject {
  if (params.toolCall !== undefined) return asObject(params.toolCall);
  const subject = asObject(params.subject);
  if (subject.type === "tool_call") return asObject(subject.toolCall);
  if (subject.type !== "command") return { title: params.title };
  const { toolCallId, command, cwd } = subject;
  return { toolCallId, title: params.title, kind: "execute", rawInput: { command, cwd } };
}
