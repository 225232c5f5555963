// What a call does, in a line for a person.

import { asString } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { type Call, describeCall, type Operation } from "../../model/call.ts";
import { absolute, type Place, subjectOfPath } from "../../model/place.ts";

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

function detailOf({ cwd, input }: Call, category: string, place: Place | undefined): string | undefined {
  const sought = SEARCHES.has(category) ? asString(input.pattern ?? input.query) : undefined;
  if (sought) return `for ${sought}`;
  const folder = cwd?.trim() ? nearPath(cwd, place) : ".";
  return folder === "." ? undefined : `in ${folder}`;
}

export function headingOf(call: Call, place: Place | undefined): { title: string; detail?: string } {
  const operations = call.operations.map((operation) =>
    operation.type === "path" ? { ...operation, path: nearPath(operation.path, place) } : operation,
  );
  const described = describeCall({ ...call, operations });
  const paths = operations.filter((operation) => operation.type === "path");
  const kinds = new Set(paths.map(({ category }) => category));
  const isMixedPatch =
    described.category !== "bash" && kinds.size > 1 && [...kinds].every((kind) => CHANGE_VERBS.has(kind));
  if (isMixedPatch) return { title: describeChanges(paths) };
  const hasOnlyTitle = call.title !== "" && operations.every(({ type }) => type === "unknown");
  const title = hasOnlyTitle ? call.title : titleOf(described);
  return {
    title: call.isBookkeeping ? shorten(title, LONGEST_BOOKKEEPING) : title,
    detail: detailOf(call, described.category, place),
  };
}
