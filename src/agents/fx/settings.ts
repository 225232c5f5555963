import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeError } from "../../base/errors.ts";
import { membersOf, parseDocument } from "../../base/jsonc.ts";
import { likelyName } from "../../base/text.ts";
import { readTextFile } from "../../base/text-file.ts";
import type { Place } from "../../model/place.ts";
import { loadPolicyFiles } from "../../policy/load.ts";
import { POLICY_LIMITS } from "../../policy/parse.ts";
import { isExplicit, type Policy } from "../../policy/rules.ts";
import { rulesInForce } from "../../policy/selection.ts";
import { type OwnSettings, READ_CATEGORIES } from "../dialect.ts";

const READS = {
  categories: READ_CATEGORIES,
  mend: 'run `acp-fx install fx`, or put {"permission": {"*": "ask"}} in ~/.fx/settings.json',
};
const FETCHES = { categories: ["web_fetch"], mend: "no setting is known to make it ask" };
export const BLIND_SPOTS = [READS, FETCHES];

/** A misspelt key counts, so that loading the file reports it. */
function holdsRules(file: string): boolean {
  const { root } = parseDocument(readTextFile(file, POLICY_LIMITS.fileMiB).text, file);
  return membersOf(root).some(({ key }) => key === "workspaces" || key === "exact" || likelyName(key, ["permission"]));
}

export function checkSettings(home: string, place: Place): OwnSettings {
  const file = join(home, ".fx", "settings.json");
  let own: Policy;
  try {
    if (!existsSync(file) || !holdsRules(file)) return { blindSpots: BLIND_SPOTS };
    own = loadPolicyFiles([file]);
  } catch (error) {
    return { blindSpots: BLIND_SPOTS, fault: describeError(error) };
  }
  const catchAll = rulesInForce(own, place, "read").findLast((rule) => !isExplicit(rule));
  const asksAboutReads = (catchAll?.verdict ?? "allow") !== "allow";
  const allowsSome = rulesInForce(own, place).some((rule) => rule.verdict === "allow");
  return { blindSpots: asksAboutReads ? [FETCHES] : BLIND_SPOTS, allowsSome };
}
