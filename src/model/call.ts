import type { JsonObject } from "../base/json.ts";
import type { CALL, OPERATION, Stored, TREE } from "./stored.ts";

export type Call = Stored<typeof CALL>;
export type Operation = Stored<typeof OPERATION>;
export type Tree = Stored<typeof TREE>;
export type PathEffect = Extract<Operation, { type: "path" }>["effect"];

/** A tool call's fields, merged over its earlier updates. */
export interface ToolCall {
  toolCallId?: string;
  title?: string;
  name?: string;
  kind?: string;
  content?: unknown[];
  locations?: unknown[];
  rawInput?: unknown;
  _meta?: JsonObject;
}

/** fx announces a call with a generic title alone. */
export const hasArguments = ({ rawInput, locations }: ToolCall): boolean => Boolean(rawInput ?? locations);

/** It asks for more than the agent's sandbox gives, beyond an ordinary escalation. */
export const widensSandbox = ({ operations }: Call): boolean =>
  operations.some((operation) => "category" in operation && operation.category === "sandbox");

export function categoryOf(operation: Operation): string {
  if (operation.type === "command") return "bash";
  if (operation.type === "escalation") return "sandbox";
  return operation.type === "url" ? "web_fetch" : operation.category;
}

export function subjectOfOperation(operation: Operation): string {
  switch (operation.type) {
    case "command":
      return operation.script;
    case "path":
      return operation.path;
    case "url":
      return operation.url;
    case "named":
    case "escalation":
      return operation.subject;
    case "unknown":
      return "";
  }
}

/** A call in one line, for reports and logs. */
export function describeCall({ operations, title }: Call): { category: string; subject: string } {
  const [first] = operations;
  if (first && operations.length === 1)
    return { category: categoryOf(first), subject: subjectOfOperation(first) || title };
  const subjects = [...new Set(operations.map(subjectOfOperation).filter(Boolean))];
  const isMove = operations.length === 2 && /^(rename|copy)_file$/.test(first ? categoryOf(first) : "");
  return { category: first ? categoryOf(first) : "other", subject: subjects.join(isMove ? " -> " : ", ") || title };
}
