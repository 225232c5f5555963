// Readings for a tool whose name the agent vouches for. Each agent's folder says which of its tools gets which.

import { asObject, asString, canonicalJson, type JsonObject } from "../base/json.ts";
import { type Call, describeCall, type Operation, type ToolCall } from "../model/call.ts";
import { kindOf } from "../model/categories.ts";
import { pathOperation } from "./files.ts";
import { buildCall, carriedCommand, operationsFor, readGenericCall, skillOperation } from "./generic.ts";
import { patchOperations } from "./patch-text.ts";

export type Reader = (toolCall: ToolCall) => Call;

const ONLY_THE_PERSON = { question: "only a person can answer a question", plan: "only a person can approve a plan" };

export const argumentsOf = (toolCall: ToolCall): JsonObject => asObject(toolCall.rawInput);

export const namedOperation = (category: string, toolCall: ToolCall): Operation => ({
  type: "named",
  category,
  subject: canonicalJson(toolCall.rawInput ?? {}),
});

export const withOperations = (call: Call, ...more: Operation[]): Call => ({
  ...call,
  operations: [...call.operations, ...more],
});

/** A stray `command` argument adds a part, and never turns the tool into a shell. */
export function readAs(category: string): Reader {
  return (toolCall) => {
    const operations = operationsFor(category, toolCall);
    const runs = operations.some(({ type }) => type === "command");
    const kind = toolCall.kind ?? kindOf(category);
    return buildCall({ ...toolCall, kind }, runs ? operations : [...operations, ...carriedCommand(toolCall)]);
  };
}

export const readPowerShell: Reader = (toolCall) => {
  const call = readAs("bash")(toolCall);
  const operations = call.operations.map((one) =>
    one.type === "command" ? { ...one, shell: "powershell" as const } : one,
  );
  return { ...call, operations };
};

/** The text of an `apply_patch` call. */
export function readPatch(patchText: unknown): Call {
  const call = buildCall({ kind: "edit", rawInput: { patchText } }, patchOperations(asString(patchText) ?? ""));
  return { ...call, title: `Edit ${describeCall(call).subject}` };
}

export const readSkill =
  (argument: string): Reader =>
  (toolCall) =>
    buildCall(toolCall, [skillOperation(asString(argumentsOf(toolCall)[argument])?.trim().replace(/^\//, ""))]);

/** Judged under the tool's own name, on its arguments. */
export const readByName: Reader = (toolCall) =>
  buildCall(toolCall, [namedOperation(toolCall.name ?? "other", toolCall)]);

export const readBookkeeping: Reader = (toolCall) => ({ ...readByName(toolCall), isBookkeeping: true });

export const bookkeeping = (names: string): Record<string, Reader> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, readBookkeeping]));

/** Makes it at least `ask`, under any policy. */
export function forPerson(call: Call, asksPerson: "question" | "plan"): Call {
  if (call.asksPerson) return call;
  const { category } = describeCall(call);
  return { ...withOperations(call, { type: "unknown", category, why: ONLY_THE_PERSON[asksPerson] }), asksPerson };
}

export const readQuestion: Reader = (toolCall) => forPerson(readByName(toolCall), "question");

export const readModeSwitch: Reader = (toolCall) =>
  buildCall({ ...toolCall, kind: "switch_mode" }, [namedOperation("switch_mode", toolCall)]);

export const readPlan: Reader = (toolCall) => forPerson(readModeSwitch(toolCall), "plan");

/** The protocol's own fields, for a tool that has no reader of its own. */
export const readOtherTool: Reader = (toolCall) =>
  toolCall.kind === "switch_mode" ? forPerson(readGenericCall(toolCall), "plan") : readGenericCall(toolCall);

/** A tool that is judged by its name, and also by the files that these of its arguments name. */
export const readWithFiles =
  (categories: Record<string, "read" | "edit">): Reader =>
  (toolCall) => {
    const files = Object.entries(categories).flatMap(([key, category]) =>
      [argumentsOf(toolCall)[key] ?? []].flat().map((path) => pathOperation(category, path, { kind: category })),
    );
    return withOperations(readByName(toolCall), ...files);
  };

export const hostOperation = (host: unknown): Operation => ({ type: "url", url: `https://${asString(host) ?? ""}` });

/** Agents give such calls all sorts of kinds, which would let a rule on reads or commands decide them. */
export function readMcpCall(toolCall: ToolCall, server: string, tool: string): Call {
  const name = `mcp__${server}__${tool}`.replace(/[^\w.:-]/g, "_");
  return readGenericCall({ ...toolCall, kind: "other", name });
}

/** The call asks for more than its sandbox gives, so `sandbox` rules judge it too. */
export function widening(call: Call, subject: string, ...wanted: Operation[]): Call {
  return { ...call, operations: [{ type: "named", category: "sandbox", subject }, ...call.operations, ...wanted] };
}

export const readUnnamed: Reader = (toolCall) =>
  buildCall(toolCall, [{ type: "unknown", category: "other", why: "the request does not name its tool" }]);
