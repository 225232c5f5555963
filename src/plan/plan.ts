import { remembered } from "../base/bounded.ts";
import { flatMap } from "../base/flat-map.ts";
import { type Call, describeCall, type Operation } from "../model/call.ts";
import { categoryNamed } from "../model/categories.ts";
import { absolute, subjectOfPath } from "../model/place.ts";
import { type PlannedPart, planParts } from "./call-check.ts";
import { locate, type Site } from "./context.ts";
import { goThrough, MAX_PATH_LENGTH, TOO_LONG } from "./file-parts.ts";
import type { Part } from "./parts.ts";
import { type Directories, type Directory, settled, stay } from "./shell/directory.ts";
import { partsOfLine } from "./shell/line.ts";
import { hostOf, namedByTool } from "./tool-arguments.ts";

/** A call made ready for judging, under any number of policies. */
export interface Plan {
  call: Call;
  context: Site;
  /** The absolute directory that its commands start in. */
  cwd: string;
  /** Where they leave the shell, for an agent that keeps one. */
  end: Directories;
  parts: PlannedPart[];
}

function partOfUrl(url: string, doubt?: string): Part {
  const host = hostOf(url);
  const doubts = [doubt ?? [], host ? [] : "its URL has no host that can be read"].flat();
  return { type: "named", category: "web_fetch", subject: host ? `domain:${host}` : url, doubts };
}

function partOfPath(
  { category, tool, kind, effect, path, tree }: Extract<Operation, { type: "path" }>,
  site: Site,
): Part {
  const locations = locate(path.trim().slice(0, MAX_PATH_LENGTH), site);
  const doubts = path.trim().length > MAX_PATH_LENGTH ? [TOO_LONG] : [];
  const goesThrough = category === "grep" || effect === "remove" || effect === "move";
  const through = goesThrough ? goThrough(locations, effect, tree ?? {}, site) : {};
  return {
    type: "path",
    category,
    tool,
    kind,
    effect,
    locations,
    subject: locations[0]?.subject ?? path,
    doubts,
    ...through,
  };
}

function partsOfOperation(operation: Operation, site: Site, start: Directory, call: Call): Part[] {
  switch (operation.type) {
    case "command":
      return partsOfLine(operation, site, start);
    case "path":
      return [partOfPath(operation, site)];
    case "url":
      return [partOfUrl(operation.url, operation.doubt)];
    case "named": {
      const { category, subject } = operation;
      const isUnknown =
        !categoryNamed(category) && !call.isBookkeeping && !call.asksPerson && category !== "web_search";
      return [{ ...operation, doubts: [], named: isUnknown ? namedByTool(subject, site, start.path) : undefined }];
    }
    case "escalation":
      return [{ type: "named", category: "sandbox", subject: operation.subject, doubts: [], explicitOnly: true }];
    case "unknown":
      return [{ type: "named", category: operation.category, subject: "", doubts: [operation.why] }];
  }
}

export function planAt(call: Call, context: Site): Plan {
  const cwd = call.cwd?.trim() ? absolute(call.cwd.trim(), context) : context.workspace;
  const start = { path: cwd, sure: !call.isCwdUnsure };
  const parts = flatMap(call.operations, (operation) => partsOfOperation(operation, context, start, call));
  const { success, any } = parts.findLast((part) => part.type === "line")?.end ?? stay(start);
  const end = { success: settled(success), any: settled(any) };
  return { call, context, cwd, end, parts: planParts(dropRepeats(parts), call, context, cwd) };
}

/** The call in one line, with its paths as the rules see them. */
export function describePlan({ call, context }: Plan): ReturnType<typeof describeCall> {
  const normalise = (path: string): string => subjectOfPath(absolute(path.trim(), context), context.workspace);
  return describeCall({
    ...call,
    operations: call.operations.map((operation) =>
      operation.type === "path" ? { ...operation, path: normalise(operation.path) } : operation,
    ),
  });
}

/** Agents name one path in several fields, often in two spellings. */
function dropRepeats(parts: Part[]): Part[] {
  const seen = new Map<string, Part[]>();
  return parts.filter((part) => {
    if (part.type !== "path" || (part.beneath && "found" in part.beneath)) return true;
    const alike = remembered(seen, part.subject, (): Part[] => []);
    return !alike.some((other) => JSON.stringify(other) === JSON.stringify(part)) && alike.push(part);
  });
}
