import { callFromArguments } from "../calls/written.ts";
import type { Call } from "../model/call.ts";
import { RANK } from "../model/verdict.ts";
import { DIVIDER, STAR } from "../pattern/alphabet.ts";
import { climbs, folderShape } from "../pattern/paths.ts";
import { compile } from "../pattern/pattern.ts";
import { identityItems } from "../plan/identity.ts";
import { NO_OBJECTION, NO_RULE, type Source } from "./rows.ts";
import type { Rule } from "./rules.ts";
import type { Row } from "./table.ts";

export function callOfExactRule({ tool, input, cwd }: NonNullable<Rule["exact"]>): Call {
  const call = callFromArguments(tool, input);
  return { ...call, cwd: cwd ?? call.cwd };
}

/** An allow needs those very arguments and that directory. A deny needs only what it names, wherever that runs. */
export function exactRows({ rules, place }: Source, verdict: "allow" | "deny"): Row[] {
  const rows = rules.flatMap((rule): Row[] => {
    if (!rule.exact || rule.verdict !== verdict) return [];
    const call = callOfExactRule(rule.exact);
    let isLocal = false;
    const shapeOf = (path: string): string => {
      isLocal ||= climbs(path, place);
      return folderShape(path, place);
    };
    const items = identityItems(call, shapeOf);
    const form =
      verdict === "deny" ? ["", ...items, ""].join(STAR) : items.join("") + DIVIDER + shapeOf(call.cwd ?? ".");
    return [{ pattern: compile([form]), rank: RANK[verdict], rule, isLocal }];
  });
  return [verdict === "deny" ? NO_OBJECTION : NO_RULE, ...rows];
}
