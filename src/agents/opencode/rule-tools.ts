// One of OpenCode's rules. Its wildcards are ours, but some tools' patterns are tried on other things.
import { lookUp } from "../../base/json.ts";
import type { Verdict } from "../../model/verdict.ts";
import { compile, glob, hasWildcard, matches } from "../../pattern/pattern.ts";
import { leftOut, type Meaning, type Translation, targetsOf } from "../rule-reader.ts";
import { argumentPattern, toolNamed } from "../rule-targets.ts";

const KEYS: Record<string, string> = {
  bash: "bash",
  read: "read",
  edit: "edit",
  list: "list",
  glob: "glob",
  grep: "grep",
  webfetch: "web_fetch",
  websearch: "web_search",
  skill: "skill",
  task: "task",
  todowrite: "todowrite",
  lsp: "lsp",
};
const NO_TOOL: Record<string, string> = {
  doom_loop: "a policy judges each call alone, and OpenCode still asks about repeats",
  plan_enter: "OpenCode itself decides who may change its mode",
  plan_exit: "OpenCode itself decides who may change its mode",
};

export const OUTSIDE = "external_directory";

export const keyMatches = (key: string, name: string): boolean => matches(compile(glob(key)), name);

const expandHome = (pattern: string): string => pattern.replace(/^\$HOME(?=\/|$)/, "~");
const isAbsolute = (pattern: string): boolean => /^(\/|~(\/|$)|[a-z]:\/)/i.test(pattern);

function paths(key: string, written: string, verdict: Verdict): Translation {
  const pattern = expandHome(written);
  const targets = targetsOf([key], [pattern]);
  if (!isAbsolute(pattern) && !/(^|\/)\.\.?(\/|$)|\/\/|\/$/.test(pattern)) return { targets };
  const inexact = "OpenCode tries it on a plain path from the project's root";
  return verdict === "allow" ? leftOut(inexact) : { targets, inexact };
}

/** The pattern is tried on a whole URL, and ours on its host. */
function urls(pattern: string, verdict: Verdict): Meaning {
  const inexact = "a policy knows a URL's host, and not its scheme or its path";
  if (verdict === "allow") return leftOut(inexact);
  // A wildcard before the path could reach into it, as in https://other.example/x.example.com/.
  const host = /^https?:\/\/([^/*?:@]+)(?:[/:]|$)/.exec(pattern)?.[1];
  if (host) return { targets: targetsOf(["web_fetch"], [`domain:${host}`]), inexact };
  return { targets: targetsOf(["web_fetch"]), condition: "for some URLs" };
}

function ownTool(name: string, pattern: string, verdict: Verdict): Meaning {
  const key = lookUp(KEYS, name) ?? name;
  if (pattern === "*" || name === "bash" || name === "skill") return { targets: targetsOf([key], [pattern]) };
  if (name === "read" || name === "edit" || name === "list") return paths(key, pattern.replaceAll("\\", "/"), verdict);
  if (name === "webfetch") return urls(pattern, verdict);
  if (name === "task") return { targets: targetsOf([key], [argumentPattern("subagent_type", pattern)]) };
  if (name === "glob" || name === "grep" || name === "websearch")
    return { targets: targetsOf([key]), condition: "for some searches" };
  return leftOut(`OpenCode gives ${name} nothing for a pattern to match`);
}

/** An MCP tool is `<server>_<tool>`, as a custom tool may be. */
function otherTools(key: string, pattern: string, verdict: Verdict): Meaning[] {
  if (pattern !== "*") return hasWildcard(key) ? [] : [leftOut(`OpenCode gives ${key} nothing for a pattern to match`)];
  const mcp = { targets: targetsOf([`mcp_${key}`]) };
  if (!hasWildcard(key)) return [key.includes("_") ? mcp : toolNamed(key, verdict)];
  // As it stands, the key could reach our own categories too.
  return verdict === "allow" || key.includes("_")
    ? [mcp]
    : [mcp, { ...toolNamed(key, verdict), inexact: "its wildcard may match our categories too" }];
}

export function meaningsOf(key: string, written: string, verdict: Verdict): Meaning[] {
  const pattern = written.replace(/\*+/g, "*");
  if (key === OUTSIDE) return [];
  const why = lookUp(NO_TOOL, key);
  if (why) return [leftOut(why)];
  if (key === "*" && pattern === "*" && verdict !== "allow") return [{ targets: targetsOf(["*"]) }];
  const own = Object.keys(KEYS).filter((name) => keyMatches(key, name));
  const others = lookUp(KEYS, key) ? [] : otherTools(key, pattern, verdict);
  return [...own.map((name) => ownTool(name, pattern, verdict)), ...others].filter(
    ({ targets }) => !hasWildcard(key) || targets.length > 0,
  );
}

/** `external_directory` is tried on a file's folder, with `/*` after it. */
export function outsidePatterns(written: string, verdict: Verdict): { patterns: string[]; inexact?: string } {
  const pattern = expandHome(written).replaceAll("\\", "/").replace(/\*+/g, "*");
  if (pattern === "*") return { patterns: ["/*"] };
  if (isAbsolute(pattern) && pattern.endsWith("/*")) return { patterns: [`${pattern}*`] };
  const inexact = 'a folder outside the project is written whole, as in "~/docs/*"';
  if (verdict === "allow") return { patterns: [], inexact };
  return { patterns: [`${isAbsolute(pattern) ? "" : "/*"}${pattern.replace(/[/*?]+$/, "")}*`], inexact };
}
