// What a call does, in a line for a person.

import { asObject, asString, cutToDepth, lookUp } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { type Call, categoryOf, describeCall, type Operation } from "../../model/call.ts";
import { absolute, type Place, subjectOfPath } from "../../model/place.ts";
import { valueLines } from "../../recording/decode-result.ts";

interface Heading {
  title: string;
  detail: string | undefined;
  arguments?: string;
}

type PathOperation = Extract<Operation, { type: "path" }>;

const CHANGE_VERBS = new Map([
  ["edit", "edit"],
  ["delete_file", "delete"],
  ["rename_file", "move"],
]);
const VERBS: Record<string, string> = {
  ...Object.fromEntries(CHANGE_VERBS),
  copy_file: "copy",
  create_folder: "create the folder",
  file_info: "look up",
  open_file: "open",
  web_fetch: "fetch",
  grep: "search",
  glob: "find files in",
  skill: "use the skill",
  sandbox: "leave the sandbox for",
};
/** The tools that most agents have, under one name or another. */
const USUAL_TOOLS: [RegExp, string][] = [
  [/^(todo_?write|write_todos|update_plan)$/i, "update the to-do list"],
  [/^(tool_?search|capability_search|mcp_search_tools)$/i, "search for a tool"],
  [/^web_?search$/i, "search the web"],
  [/^write_stdin$/, "wait for a command's output"],
  [/^wait(_agent)?$/, "wait for a subagent"],
  [/^ask_?user(_?question)?$/i, "ask the person a question"],
];
const STARTS_SUBAGENT = /^(agent|task|subagent|(spawn|invoke)_?agent)$/i;
const LOGIN_SHELL = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c '([^']*)'$/;
const LONGEST_ARGUMENTS = 120;
const SEARCHES = new Set(["grep", "glob"]);

export function nearPath(path: string, place: Place | undefined): string {
  return place ? subjectOfPath(absolute(path.trim(), place), absolute(place.workspace, place)) : path;
}

/** A move is two operations: its source, then its destination. */
function describeChanges(changes: PathOperation[]): string {
  const moved = new Set(changes.filter(({ category }) => category === "rename_file").map(({ path }) => path));
  const described = changes.flatMap(({ category, path, effect, tool }, index) => {
    if (category === "rename_file") return effect === "move" ? `move ${path} → ${changes[index + 1]?.path}` : [];
    if (tool === "edit_file" && moved.has(path)) return [];
    return `${tool === "write_file" ? "add" : CHANGE_VERBS.get(category)} ${path}`;
  });
  return [...new Set(described)].join(", ");
}

/** What the subagent is to do, if the call starts one. It is empty where the agent does not say. */
export function taskOf(call: Call): string | undefined {
  const { subagent_type, agent_type, description, prompt, task, message } = {
    ...asObject(call.input.request),
    ...call.input,
  };
  const isStart = subagent_type || agent_type || STARTS_SUBAGENT.test(call.tool ?? "");
  return isStart && call.kind !== "execute" && !describeCall(call).category.startsWith("mcp_")
    ? shorten(asString(description ?? task ?? prompt ?? message) ?? "", 60)
    : undefined;
}

function toolTitle(name: string, { isBookkeeping }: Call): string {
  if (name.startsWith("mcp_") && !isBookkeeping) return `use the MCP tool ${name.slice(4)}`;
  if (name.includes(" ")) return name;
  const usual = USUAL_TOOLS.find(([names]) => names.test(name))?.[1];
  return usual ?? `use the tool “${name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase()}”`;
}

/** A tool that has no command, path or address goes by its name, and its arguments are the detail. */
function toolHeading(call: Call, category: string): Heading {
  const task = taskOf(call);
  const lines = valueLines(cutToDepth(call.input));
  // A tool with no name of its own is filed under its kind, or the first word of its title.
  const isNameless = category === "think" || (lines.length === 0 && call.title.startsWith(`${category} `));
  const name = (isNameless && call.title) || category;
  const title = task === undefined ? toolTitle(name, call) : `start a subagent${task && `: ${task}`}`;
  const isRoutine = task !== undefined || call.isBookkeeping || call.kind === "think";
  const detail = isRoutine ? "" : shorten(lines.join(", "), LONGEST_ARGUMENTS);
  return { title, detail: detail || undefined, arguments: detail === lines.join(", ") ? undefined : lines.join("\n") };
}

function titleOf({ category, subject }: { category: string; subject: string }, { title }: Call): string {
  // The agent's own wrapping of a command is left out only where its own title leaves it out.
  if (category === "bash" && subject) return LOGIN_SHELL.exec(subject)?.[1] === title ? title : subject;
  const verb = lookUp(VERBS, category) ?? category;
  if (subject === "") return `${verb} (the agent does not say what)`;
  return `${verb} ${/^(rename|copy)_file$/.test(category) ? subject.replace(" -> ", " → ") : subject}`;
}

function whereOrWhat({ cwd, input }: Call, category: string, place: Place | undefined): string[] {
  const sought = SEARCHES.has(category) ? asString(input.pattern ?? input.query) : undefined;
  if (sought) return [`for ${sought}`];
  const folder = cwd?.trim() ? nearPath(cwd, place) : ".";
  return folder === "." ? [] : [`in ${folder}`];
}

/** What the call asks for beside its main operation, such as a host that a command wants to reach. */
function sideOf(operation: Operation, mainSubject: string, call: Call): string[] {
  if (operation.type === "escalation" || operation.type === "unknown") return [];
  const { category, subject } = describeCall({ ...call, operations: [operation] });
  if (category === "sandbox" && subject === mainSubject) return ["outside the sandbox"];
  return [`also ${operation.type === "command" ? "run" : (lookUp(VERBS, category) ?? category)} ${subject}`];
}

export function headingOf(call: Call, place: Place | undefined): Heading {
  if (call.asksPerson === "plan") return { title: "approve the plan", detail: undefined };
  const operations = call.operations.map((operation) =>
    operation.type === "path" ? { ...operation, path: nearPath(operation.path, place) } : operation,
  );
  const lead = operations.find((operation) => categoryOf(operation) !== "sandbox") ?? operations[0];
  const isMain = (operation: Operation): boolean =>
    operation === lead || (operation.type !== "command" && categoryOf(operation) === categoryOf(lead ?? operation));
  const paths = operations.filter((operation) => operation.type === "path");
  const isMixedPatch =
    lead?.type === "path" && !paths.every(isMain) && paths.every(({ category }) => CHANGE_VERBS.has(category));
  if (isMixedPatch) return { title: describeChanges(paths), detail: undefined };

  const main = describeCall({ ...call, operations: operations.filter(isMain) });
  if (lead?.type === "unknown" && lead.category === "other" && call.title)
    return { title: call.title, detail: undefined };
  const sides = operations.filter((one) => !isMain(one)).flatMap((one) => sideOf(one, main.subject, call));
  const isTool = lead?.type === "named" && /^[{[]/.test(lead.subject);
  const hasOnlyTitle = call.title !== "" && operations.every(({ type }) => type === "unknown");
  const heading: Heading = isTool
    ? toolHeading(call, main.category)
    : { title: hasOnlyTitle ? call.title : titleOf(main, call), detail: whereOrWhat(call, main.category, place)[0] };
  return { arguments: undefined, ...heading, detail: [heading.detail ?? [], sides].flat().join("; ") || undefined };
}
