import { canonicalJson, type JsonObject } from "../base/json.ts";
import { detailsOf, targetsOf } from "../calls/identity.ts";
import { callFromArguments } from "../calls/written.ts";
import type { Call } from "../model/call.ts";
import { absolute } from "../model/place.ts";
import type { Plan } from "../plan/plan.ts";
import type { Rule } from "./rules.ts";

export function callOfExactRule({ tool, input, cwd }: NonNullable<Rule["exact"]>): Call {
  const call = callFromArguments(tool, input);
  return { ...call, cwd: cwd ?? call.cwd };
}

const includes = (whole: JsonObject, part: JsonObject): boolean =>
  Object.entries(part).every(([key, value]) => canonicalJson(whole[key]) === canonicalJson(value));

/** An allow needs those very arguments and that directory. A deny needs only what it names, wherever that runs. */
export function matchesExactly(rule: Rule, { call, context, cwd }: Plan): boolean {
  if (!rule.exact) return false;
  const remembered = callOfExactRule(rule.exact);
  const [wanted, given] = [targetsOf(remembered, context), targetsOf(call, context)];
  if (!wanted.every((target) => given.includes(target)) || !includes(detailsOf(call), detailsOf(remembered)))
    return false;
  if (rule.verdict === "deny") return true;
  return (
    wanted.length === given.length &&
    includes(detailsOf(remembered), detailsOf(call)) &&
    absolute(remembered.cwd ?? ".", context) === cwd
  );
}
