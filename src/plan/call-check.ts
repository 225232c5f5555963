// Gives each part of a call its check, and adds the parts that stand for the call as a whole.

import { flatMap } from "../base/flat-map.ts";
import { type Call, describeCall } from "../model/call.ts";
import { categoryNamed } from "../model/categories.ts";
import { absolute } from "../model/place.ts";
import { DIVIDER, PLAIN_STAR, plain } from "../pattern/alphabet.ts";
import { markFolder } from "../pattern/paths.ts";
import type { TableChoice } from "./check.ts";
import { atMostAsk, type Check, doubt, lazy, liftAsk, lookup, loosest, strictest, worstCase } from "./check.ts";
import { commandChecks, lineChecks, ownLookup } from "./command-check.ts";
import type { Site } from "./context.ts";
import { identityItems } from "./identity.ts";
import type { NamedPart, Part } from "./parts.ts";
import { pathChecks, tableOf } from "./path-check.ts";
import { argumentChecks } from "./tool-arguments.ts";

export interface PlannedPart {
  category: string;
  subject: string;
  check: Check;
  /** Absent for a part that stands for the whole call. */
  source?: Part;
  /** It gives a line of nothing but free commands a verdict. */
  isFallback?: boolean;
}

const toolText = (name: string, subject: string): string => plain(name) + DIVIDER + plain(subject);

function namedCheck({ category, subject, explicitOnly }: NamedPart, { kind, isRespelt }: Call): Check {
  if (explicitOnly) return lookup("sandbox escalations", plain(subject));
  const known = categoryNamed(category);
  if (known) return lookup(tableOf(known), plain(subject), undefined, kind);
  const table: TableChoice = { name: "other tools", kind, variant: isRespelt ? "respelt" : undefined };
  return { type: "lookup", table, text: toolText(category, subject) };
}

const unseenArgumentsCheck = ({ category }: NamedPart): Check =>
  atMostAsk(
    worstCase({ name: "tool arguments" }, () => [plain(category) + DIVIDER + PLAIN_STAR]),
    (rule) => `the agent does not show all its arguments, so they could match ${rule}`,
  );

function checksOf(part: Part, call: Call, site: Site): Check[] {
  switch (part.type) {
    case "command":
      return commandChecks(part, site);
    case "path":
      return pathChecks(part, call.kind, site);
    case "line":
      return lineChecks(part);
    case "named":
      return [
        namedCheck(part, call),
        ...(part.isPartial ? [unseenArgumentsCheck(part)] : []),
        ...(part.named ? argumentChecks(part.named, site) : []),
      ];
  }
}

/** A line with nothing but free commands gets the catch-all, unless a rule names one of them. */
function fallbackFor(parts: readonly Part[]): Check[] {
  if (parts.some((part) => !part.explicitOnly && part.type !== "line")) return [];
  const lookups = flatMap(parts, (part) => (part.type === "command" ? ownLookup(part) : []));
  return [lookups.length > 0 ? loosest(lookups) : lookup("bash", "")];
}

export function planParts(parts: readonly Part[], call: Call, site: Site, cwd: string): PlannedPart[] {
  const whole = describeCall(call);
  const identity = (): string =>
    identityItems(call, (path) => markFolder(absolute(path, site), site)).join("") + DIVIDER + markFolder(cwd, site);
  const remembered = lazy({ name: "exact allows" }, () => [lookup("exact allows", identity())]);
  const { title, tool } = call;
  const hasOwnName = tool !== undefined && !tool.startsWith("mcp_") && !categoryNamed(tool);
  const planned = (
    category: string,
    subject: string,
    check: Check,
    source?: Part,
    isFallback = false,
  ): PlannedPart => ({
    category,
    subject,
    check: liftAsk(check, remembered),
    source,
    isFallback,
  });
  const own = parts.map((part) => {
    const [why] = part.doubts;
    const checks = checksOf(part, call, site);
    if (why !== undefined) checks.push(doubt(why));
    return planned("category" in part ? part.category : "bash", part.subject, strictest(checks), part);
  });
  const exactDenies = lazy({ name: "exact denies" }, () => [lookup("exact denies", identity())]);
  return [
    planned(whole.category, whole.subject, exactDenies),
    ...own,
    ...fallbackFor(parts).map((check) => planned(whole.category, whole.subject, check, undefined, true)),
    planned("title", title, lookup("titles", plain(title))),
    ...(hasOwnName ? [planned("tool", tool, lookup("tool names", toolText(tool, whole.subject)))] : []),
  ];
}
