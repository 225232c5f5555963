// What a call does, in a line for a person.

import { asString } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { type Call, categoryOf, describeCall, type Operation } from "../../model/call.ts";
import { absolute, type Place, subjectOfPath } from "../../model/place.ts";

interface Heading {
  title: string;
  detail: string | undefined;
}

type PathOperation = Extract<Operation, { type: "path" }>;

const CHANGE_VERBS = new Map([
  ["edit", "edit"],
  ["delete_file", "delete"],
  ["rename_file", "move"],
]);
const LONGEST_BOOKKEEPING = 160;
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

function titleOf({ category, subject }: { category: string; subject: string }): string {
  if (subject === "") return `${category} (the agent does not say what)`;
  if (category === "bash") return subject;
  return subject === "{}" ? category : `${category} ${subject}`;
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
  return [`also ${operation.type === "command" ? "run" : category} ${subject}`];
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
  const hasOnlyTitle = call.title !== "" && operations.every(({ type }) => type === "unknown");
  const title = hasOnlyTitle ? call.title : titleOf(main);
  const sides = operations.filter((one) => !isMain(one)).flatMap((one) => sideOf(one, main.subject, call));
  return {
    title: call.isBookkeeping ? shorten(title, LONGEST_BOOKKEEPING) : title,
    detail: [...whereOrWhat(call, main.category, place), ...sides].join("; ") || undefined,
  };
}
