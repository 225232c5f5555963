// A policy's denies in Claude's `permissions.deny`.

import { hasWildcard } from "../../pattern/pattern.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import type { NativeDeny } from "../firm-denies.ts";
import { firmDenies, firmToolDenies, isPlainPattern, writtenAs } from "../firm-denies.ts";

/** To Claude, `x:*` also stands for `x`, and `name:value` can be about one of the tool's parameters. */
const commands = (rule: Rule): string[] =>
  isPlainPattern(rule) && !/:\*$|^\w+\s*:/.test(rule.pattern) ? [`Bash(${rule.pattern})`] : [];

/** Claude reads paths as gitignore does. There, a pattern with no folder in it matches at any depth. */
function paths(tool: string, rule: Rule): string[] {
  const path = rule.pattern.replace(/^\.\//, "").replace(/\/\*\*$/, "/*");
  const isAnchored = path.includes("/") || path.startsWith("*");
  if (!isPlainPattern(rule) || !isAnchored || /(^|\/)\.\.?(\/|$)|\/$|^~[^/]|^\/\*/.test(path)) return [];
  const written = path.replace(/^\//, "//");
  // It would take a folder of that name too, such as a Python environment in `.env`.
  return [`${tool}(${written})`, ...(path.endsWith("*") ? [] : [`${tool}(!${written}/)`])];
}

function hosts({ pattern }: Rule): string[] {
  if (pattern === "*") return ["WebFetch"];
  return /^domain:[\w.*-]+$/.test(pattern) && !hasWildcard(pattern.replace(":*.", "")) ? [`WebFetch(${pattern})`] : [];
}

/** A policy's name does not show where the server's ends, so each way to split it is denied. */
const tools = ({ key }: Rule): string[] =>
  key.includes("__")
    ? [key]
    : [...key.matchAll(/(?<!^mcp)_/g)]
        .map(({ index }) => `mcp__${key.slice("mcp_".length, index)}__${key.slice(index + 1)}`)
        .filter((name) => !key.endsWith("*") || name.endsWith("__*"));

export function nativeDenies(policy: Policy): NativeDeny[] {
  const edits = firmDenies(policy, "edit");
  const unwritable = new Set(edits.map(({ pattern }) => pattern));
  // Its deny of reading stops edits too.
  const reads = firmDenies(policy, "read").filter(({ pattern }) => unwritable.has(pattern));
  return [
    ...writtenAs(firmDenies(policy, "bash"), commands),
    ...writtenAs(reads, (rule) => paths("Read", rule)),
    ...writtenAs(edits, (rule) => paths("Edit", rule)),
    ...writtenAs(firmDenies(policy, "web_fetch"), hosts),
    ...writtenAs(firmToolDenies(policy), tools),
  ];
}
