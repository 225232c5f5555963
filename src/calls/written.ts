// Calls that a person writes down, in a scenario, on the command line or in a policy's `exact` list.
import type { JsonObject } from "../base/json.ts";
import type { Call } from "../model/call.ts";
import { categoryNamed, effectOf, kindOf } from "../model/categories.ts";
import { buildCall, operationsFor } from "./generic.ts";
import { readTerminalCall } from "./terminal.ts";

/** A call from a tool's name, or its category's, and its arguments as fx would send them. */
export function callFromArguments(tool: string, input: JsonObject): Call {
  const category = categoryNamed(tool) ?? tool.replaceAll("__", "_");
  const toolCall = { kind: kindOf(category), rawInput: input };
  const isTerminal = category === "sandbox" || (category === "bash" && typeof input.action === "string");
  return isTerminal
    ? readTerminalCall(toolCall, category === "sandbox")
    : buildCall(toolCall, operationsFor(category, toolCall));
}

/** A call from a category and a subject. A rename or a copy is written `from -> to`. */
export function callFromSubject(name: string, subject: string, cwd?: string): Call {
  const category = categoryNamed(name) ?? name;
  if (category === "bash" || category === "sandbox") return callFromArguments(category, { command: subject, cwd });
  if (category === "skill") return callFromArguments(category, { source: subject });
  if (category === "web_fetch") {
    const url = subject.includes("://") ? subject : `https://${subject.replace(/^domain:/, "")}`;
    return callFromArguments(category, { url });
  }
  if (category === "rename_file" || category === "copy_file") {
    const [source, destination = source] = subject.split(" -> ");
    return callFromArguments(category, { source, destination });
  }
  if (!effectOf(category)) return buildCall({ kind: "other" }, [{ type: "named", category, subject }]);
  const call = callFromArguments(category, { path: subject });
  const tool = name === "edit_file" ? { tool: name } : {};
  return { ...call, operations: call.operations.map((operation) => ({ ...operation, ...tool })) };
}
