// What the user had in fx's settings, told apart from what `install` has added.

import { isObject } from "../../base/json.ts";
import type { Machine } from "../agent.ts";
import { readSettings } from "../settings-file.ts";
import { ASK_ABOUT_ALL, SPARE_KEY } from "./native-rules.ts";
import type { FxRule } from "./own-rules.ts";
import { isAmong, isSameSlot, permissionOf, rulesIn } from "./own-rules.ts";
import { receiptOf, settingsFile } from "./settings.ts";

/** `install` moves a rule that it overrides to the end. This puts each back before the rules that overtook it. */
function inOriginalOrder(rules: FxRule[], original: FxRule[], written: FxRule[]): FxRule[] {
  const places = (list: FxRule[]): ((rule: FxRule) => number) => {
    const indexes = new Map(list.map(({ key, pattern }, index) => [`${key}\0${pattern}`, index]));
    return ({ key, pattern }) => indexes.get(`${key}\0${pattern}`) ?? -1;
  };
  const [was, became] = [places(original), places(written)];
  const ordered = [...rules];
  for (const rule of original) {
    const from = ordered.findIndex((other) => isSameSlot(other, rule));
    const to = ordered.findIndex((other) => was(other) > was(rule) && became(other) < became(rule));
    if (to !== -1 && to < from) ordered.splice(to, 0, ...ordered.splice(from, 1));
  }
  return ordered;
}

/** The user's `permission`, without what an earlier `install` did to it. */
export function ownPermission(machine: Machine): unknown {
  const { permission } = readSettings(settingsFile(machine.home));
  const { before, after } = readSettings(receiptOf(machine));
  if (!isObject(after)) return permission;
  if (JSON.stringify(after) === JSON.stringify(permission)) return before;
  const standsForAll = (rule: FxRule): boolean =>
    rule.key === SPARE_KEY && !rulesIn(after).some((other) => isSameSlot(other, ASK_ABOUT_ALL));
  const unspare = (rule: FxRule): FxRule => (standsForAll(rule) ? { ...rule, key: "*" } : rule);
  const [original, written, current] = [rulesIn(before), rulesIn(after).map(unspare), rulesIn(permission).map(unspare)];
  const restore = (rule: FxRule): FxRule[] =>
    isAmong(written, rule) ? original.filter((other) => isSameSlot(other, rule)) : [rule];
  return permissionOf(inOriginalOrder(current.flatMap(restore), original, written));
}
