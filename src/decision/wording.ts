// What a call will do, in the words that a person or a model is told.

import { asString, isObject, lookUp, tryParseJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import type { Operation } from "../model/call.ts";
import { categoryOf } from "../model/call.ts";
import { absolute, subjectOfPath } from "../model/place.ts";
import type { Plan } from "../plan/plan.ts";
import { escalates } from "./same-call.ts";

const LONGEST_DETAIL = 200;

/** For a title, and within a sentence. */
type Verb = [order: string, doing: string];

const VERBS: Record<string, Verb> = {
  read: ["Read", "reading"],
  open_file: ["Open", "opening"],
  list: ["List", "listing"],
  file_info: ["Look at", "looking at"],
  glob: ["Find files in", "finding files in"],
  grep: ["Search", "searching"],
  edit: ["Edit", "editing"],
  write_file: ["Write", "writing"],
  create_folder: ["Make the folder", "making the folder"],
  delete_file: ["Delete", "deleting"],
  rename_file: ["Move", "moving"],
  copy_file: ["Copy", "copying"],
  web_fetch: ["Fetch", "fetching"],
  skill: ["Use the skill", "using the skill"],
  sandbox: ["Widen the sandbox for", "widening the sandbox for"],
};
const USE: Verb = ["Use", "using"];
const AS_IT_IS: Verb = ["", ""];

/** An unknown tool's subject is its arguments, as JSON. */
function argumentsIn(subject: string): string {
  const given = tryParseJson(subject);
  const listed = isObject(given)
    ? Object.entries(given).map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    : [subject];
  return listed.join("") ? ` (${shorten(listed.join(", "), LONGEST_DETAIL)})` : "";
}

function stepOf(operation: Operation, { context, call }: Plan): [Verb, string] | undefined {
  // Beside a tool's name, a command is only one of its arguments.
  if (operation.type === "command") return call.tool?.startsWith("mcp_") ? undefined : [AS_IT_IS, operation.script];
  if (operation.type === "unknown" || operation.type === "escalation") return undefined;
  const category = categoryOf(operation);
  const verb = lookUp(VERBS, operation.type === "path" && operation.tool === "write_file" ? operation.tool : category);
  if (operation.type === "url") return [verb ?? USE, operation.url];
  if (operation.type === "named")
    return verb ? [verb, operation.subject] : [USE, `the tool ${category}${argumentsIn(operation.subject)}`];
  const path = subjectOfPath(absolute(operation.path.trim(), context), context.workspace);
  const pattern = category === "grep" || category === "glob" ? asString(call.input.pattern) : undefined;
  const sought = pattern ? ` ${category === "grep" ? "for" : "like"} "${shorten(pattern, LONGEST_DETAIL)}"` : "";
  return [verb ?? USE, (path === "." ? "the workspace" : path) + sought];
}

/** `form` picks from each verb. A command stands for itself. */
function phrase(plan: Plan, form: 0 | 1): string {
  const objects = new Map<Verb, Set<string>>();
  for (const operation of plan.call.operations) {
    const [verb, object = ""] = stepOf(operation, plan) ?? [];
    if (verb) objects.set(verb, (objects.get(verb) ?? new Set<string>()).add(object));
  }
  const clauses = [...objects].map(([verb, named]) => {
    const isPair = named.size === 2 && (verb === VERBS.rename_file || verb === VERBS.copy_file);
    return `${verb[form]} ${[...named].join(isPair ? " to " : ", ")}`.trim();
  });
  return clauses.join("; ") || plan.call.title || "a call that the agent does not describe";
}

/** To stand within a sentence: "reading .env". */
export const describeAction = (plan: Plan): string => shorten(phrase(plan, 1), 2 * LONGEST_DETAIL);

/** To head a prompt: "Edit src/cart.js". A command is never cut short, since its end may be what matters. */
export function titleOf(plan: Plan): string {
  const { cwd, context } = plan;
  const folder = cwd === context.workspace ? "" : ` (in ${subjectOfPath(cwd, context.workspace)})`;
  return phrase(plan, 0) + folder + (escalates(plan) ? " (outside the agent's sandbox)" : "");
}

/** For a call that has run already. */
export const quoteCall = (plan: Plan): string => `"${shorten(titleOf(plan), LONGEST_DETAIL)}"`;
