import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeError } from "../../base/errors.ts";
import { asObject, tryParseJson } from "../../base/json.ts";
import { membersOf, parseDocument } from "../../base/jsonc.ts";
import { likelyName } from "../../base/text.ts";
import { readTextFile } from "../../base/text-file.ts";
import type { Place } from "../../model/place.ts";
import { loadPolicyFiles } from "../../policy/load.ts";
import { POLICY_LIMITS } from "../../policy/parse.ts";
import type { Policy } from "../../policy/rules.ts";
import type { AgentState, Machine } from "../agent.ts";
import { promisesIn } from "../blind-spots.ts";
import { type OwnSettings, READ_CATEGORIES } from "../dialect.ts";
import { receiptFile, textOf } from "../settings-file.ts";
import { allowsWebSearch } from "./native-rules.ts";
import { decidingRule, type FxRule, isCatchAll, isValid, rulesIn, rulesUnder, stops } from "./own-rules.ts";

const READS = {
  categories: READ_CATEGORIES,
  mend: 'run `acp-fx install fx`, or put {"permission": {"*": "ask"}} in ~/.fx/settings.json',
};
const FETCHES = { categories: ["web_fetch"], mend: "name each host exactly, and run `acp-fx install fx`" };
export const BLIND_SPOTS = [READS, FETCHES];

/** A misspelt key counts, so that loading the file reports it. */
function holdsRules(file: string): boolean {
  const { root } = parseDocument(readTextFile(file, POLICY_LIMITS.fileMiB).text, file);
  return membersOf(root).some(({ key }) => key === "workspaces" || key === "exact" || likelyName(key, ["permission"]));
}

export const settingsFolder = ({ home }: Pick<Machine, "home">): string => join(home, ".fx");
export const settingsFile = (home: string): string => join(settingsFolder({ home }), "settings.json");
/** It holds the user's rules from before `install`, and what `install` made of them. */
export const receiptOf = (machine: Machine): string => receiptFile(settingsFolder(machine));

export const state = (machine: Machine): AgentState => ({
  folders: [settingsFolder(machine)],
  settings: [settingsFile(machine.home), receiptOf(machine)],
});

export function isLax(file: string): boolean {
  const text = textOf(file);
  return Boolean(text?.trim()) && tryParseJson(text ?? "") === undefined;
}

/** The rules that fx goes by when it is started in a folder. It takes none from a file that is not strict JSON, or has an unknown action. */
export function rulesAt(home: string, folder: string): { rules: FxRule[]; areForFolder: boolean } {
  const { permission, workspaces } = asObject(tryParseJson(textOf(settingsFile(home)) ?? ""));
  const forFolder = asObject(asObject(workspaces)[folder]).permission;
  const rules = rulesIn(forFolder ?? permission);
  return { rules: rules.every(isValid) ? rules : [], areForFolder: forFolder !== undefined };
}

export function checkSettings(home: string, place: Place, policy: Policy = { layers: [] }): OwnSettings {
  const file = settingsFile(home);
  try {
    if (!existsSync(file) || !holdsRules(file)) return { blindSpots: BLIND_SPOTS };
    loadPolicyFiles([file]);
  } catch (error) {
    return { blindSpots: BLIND_SPOTS, fault: describeError(error) };
  }
  const { rules } = rulesAt(home, place.workspace);
  const hosts = rulesUnder(rules, "web_fetch");
  const namesEveryHost = promisesIn(policy, place, ["web_fetch"]).every((rule) =>
    stops(decidingRule(hosts, rule.pattern.toLowerCase())),
  );
  const allows = rules.filter(
    ({ key, verdict }) => verdict === "allow" && !(key === "web_search" && allowsWebSearch(policy)),
  );
  return {
    blindSpots: [
      stops(rulesUnder(rules, "read").findLast(isCatchAll)) ? [] : READS,
      namesEveryHost ? [] : FETCHES,
    ].flat(),
    allowing: [...new Set(allows.map(({ key }) => key))],
  };
}
