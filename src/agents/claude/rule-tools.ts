// One of Claude's rules: `Tool`, or `Tool(specifier)`.
import { lookUp } from "../../base/json.ts";
import type { Verdict } from "../../model/verdict.ts";
import { compile, glob, matches } from "../../pattern/pattern.ts";
import { joined, leftOut, type Meaning, type Translation, targetsOf } from "../rule-reader.ts";
import { argumentPattern, LOOKING_KEYS, toolNamed } from "../rule-targets.ts";
import { pathsOf } from "./rule-paths.ts";

/** An ask or a deny on one of the editing tools holds for all, since a request does not always say which one it is. */
const KEYS: Record<string, string[]> = {
  Bash: ["bash"],
  PowerShell: ["bash"],
  Read: ["read"],
  Edit: ["edit"],
  Write: ["edit"],
  MultiEdit: ["edit"],
  NotebookEdit: ["edit"],
  LS: ["list"],
  Glob: ["glob"],
  Grep: ["grep"],
  WebFetch: ["web_fetch"],
  WebSearch: ["web_search"],
  Skill: ["skill"],
  EnterPlanMode: ["switch_mode"],
  ExitPlanMode: ["switch_mode"],
  Agent: ["Agent", "Task"],
  Task: ["Agent", "Task"],
};
/** Tools that share their category with others. An allow of one gets the narrower key, if there is one. */
const SHARING: Record<string, string[]> = {
  PowerShell: [],
  Write: ["write_file"],
  MultiEdit: [],
  NotebookEdit: [],
  EnterPlanMode: [],
  ExitPlanMode: [],
};
const PATH_TOOLS = ["Write", "MultiEdit", "NotebookEdit", "LS", "Glob", "Grep"];
/** `Tool(parameter:value)`, for the parameters of tools that are judged on something else. */
const HIDDEN_PARAMETER = /^(run_in_background|description|replace_all|offset|limit|pages|prompt)\s*:|^timeout\s*:\s*\d/;

function wholeTool(tool: string, verdict: Verdict): Translation {
  const keys = lookUp(KEYS, tool);
  if (!keys) return toolNamed(tool, verdict);
  const own = lookUp(SHARING, tool);
  if (!own) return { targets: targetsOf(keys) };
  const inexact = `${tool} cannot be told from the other "${keys}" tools`;
  if (verdict !== "allow") return { targets: targetsOf(keys), inexact };
  return own.length > 0 ? { targets: targetsOf(own) } : leftOut(inexact);
}

function mcpTools(name: string, verdict: Verdict): Translation {
  const [, server = "", ...tool] = name.split("__");
  if (verdict === "allow" && server.includes("*")) return leftOut("Claude ignores an allow that names no one server");
  const isWholeServer = tool.length === 0 && !server.endsWith("*");
  return toolNamed(["mcp", server, ...(isWholeServer ? ["*"] : tool)].join("_"), verdict);
}

function toolsMatching(wildcard: string, verdict: Verdict): Translation {
  if (verdict === "allow") return leftOut("Claude ignores an allow with a wildcard for the tool");
  const names = compile(glob(wildcard));
  const known = wildcard === "*" ? [] : Object.keys(KEYS).filter((tool) => matches(names, tool));
  return joined([toolNamed(wildcard.replaceAll("__", "_"), verdict), ...known.map((tool) => wholeTool(tool, verdict))]);
}

function commands(specifier: string, verdict: Verdict): Translation {
  const prefix = /^(.+):\*$/s.exec(specifier)?.[1]?.trim();
  const hasLiteralWildcard = /\?|\\\*/.test(specifier) || prefix?.includes("*");
  const pattern = (prefix === undefined ? specifier : `${prefix} *`).replaceAll("\\*", "?").replace(/\*+/g, "*");
  if (hasLiteralWildcard) {
    const inexact = "a pattern cannot match a * or a ? alone";
    return verdict === "allow" ? leftOut(inexact) : { targets: targetsOf(["bash"], [pattern]), inexact };
  }
  // In Claude, a last star may match nothing only if it is the only one.
  const needsMore = verdict === "allow" && /\*.* \*$/s.test(pattern);
  return { targets: targetsOf(["bash"], [needsMore ? `${pattern.slice(0, -1)}?*` : pattern]) };
}

function hosts(specifier: string, verdict: Verdict): Translation {
  const host = /^domain:([^/]+?)\.?$/i.exec(specifier)?.[1]?.trim();
  if (host === undefined) {
    const meant = specifier.replace(/^(domain:)?(\w+:\/\/)?|[:/].*/gi, "");
    const inexact = 'Claude reads nothing but "domain:" and a host';
    return verdict === "allow"
      ? leftOut(inexact)
      : { targets: targetsOf(["web_fetch"], [`domain:${meant || "*"}`]), inexact };
  }
  const targets = targetsOf(["web_fetch"], [host === "*" ? "*" : `domain:${host}`]);
  if (!/[*?]/.test(host.replace(/^\*(\.|$)/, ""))) return { targets };
  const inexact = "its star stops at a dot, and ours does not";
  return verdict === "allow" ? leftOut(inexact) : { targets, inexact };
}

function files(tool: string, specifier: string, verdict: Verdict, starts: string[]): Translation {
  const { patterns, inexact } = pathsOf(specifier, verdict, starts);
  // A deny of reading stops edits too. Ours reaches searches by itself.
  const readKeys = verdict === "deny" ? ["read", "list", "glob", "edit"] : LOOKING_KEYS;
  const targets = targetsOf(tool === "Read" ? readKeys : (lookUp(KEYS, tool) ?? []), patterns);
  if (!PATH_TOOLS.includes(tool)) return { targets, inexact };
  const unheeded = "Claude heeds a path only in Read and Edit rules";
  return verdict === "allow" ? leftOut(unheeded) : { targets, inexact: unheeded };
}

/** A skill is judged by its name, whatever its arguments. */
function skills(specifier: string, verdict: Verdict): Translation {
  const [, name = "", rest = ""] = /^(?:skill:)?\/?(.*?)([: ]\*)?$/s.exec(specifier) ?? [];
  if (verdict !== "allow") return { targets: targetsOf(["skill"], [rest ? `${name}*` : name]) };
  if (/[*?]/.test(name)) return leftOut("Claude reads a star only at the end of a skill's name");
  return { targets: targetsOf(["skill"], rest === ":*" ? [name, `${name}:*`] : [name]) };
}

function otherArguments(tool: string, specifier: string, verdict: Verdict): Meaning {
  const keys = lookUp(KEYS, tool);
  const [, parameter, value = ""] = /^(\w+)\s*:\s*(.*)$/s.exec(specifier) ?? [];
  const patterns = keys?.includes("Agent") ? [argumentPattern("subagent_type", specifier)] : [];
  if (parameter && verdict !== "allow") patterns.push(argumentPattern(parameter, value), `*"${parameter}":${value}*`);
  if (patterns.length === 0) return { ...wholeTool(tool, verdict), condition: `for ${specifier}` };
  return keys ? { targets: targetsOf(keys, patterns) } : toolNamed(tool, verdict, patterns);
}

/** An ask or a deny is still kept, if it can be made out what was meant. */
function misspelt(written: string, verdict: Verdict, starts: string[]): Meaning {
  const inexact = "Claude skips it, since it is not written as Tool or Tool(specifier)";
  const [, tool, closed, open] = /([A-Z][A-Za-z]+|mcp__[\w-]+)\s*\((?:(.*)\)|(.*))/s.exec(written) ?? [];
  if (tool === undefined || verdict === "allow") return leftOut(inexact);
  return { ...meaningOf(`${tool}(${closed ?? open})`, verdict, starts), inexact };
}

export function meaningOf(written: string, verdict: Verdict, starts: string[]): Meaning {
  const [, tool = "", inside = ""] = /^([^\s()]+)\s*(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  const specifier = inside.replace(/\\([()\\])/g, "$1").trim();
  const isWhole = specifier === "" || specifier === "*";
  if (tool === "") return misspelt(written, verdict, starts);
  if (tool.startsWith("mcp__"))
    return { ...mcpTools(tool, verdict), condition: isWhole ? undefined : `for ${specifier}` };
  if (tool.includes("*"))
    return { ...toolsMatching(tool, verdict), condition: isWhole ? undefined : `for ${specifier}` };
  if (isWhole) return wholeTool(tool, verdict);
  if (/^dangerouslyDisableSandbox\s*:\s*(true|\*)$/.test(specifier) && verdict !== "allow")
    return { targets: targetsOf(["sandbox"]) };
  if (HIDDEN_PARAMETER.test(specifier) && lookUp(KEYS, tool))
    return { ...wholeTool(tool, verdict), condition: `for ${specifier}` };
  if (tool === "Bash") return commands(specifier, verdict);
  if (tool === "PowerShell") {
    const { inexact } = wholeTool(tool, verdict);
    return { targets: verdict === "allow" ? [] : commands(specifier, verdict).targets, inexact };
  }
  if (tool === "WebFetch") return hosts(specifier, verdict);
  if (tool === "Skill") return skills(specifier, verdict);
  if (["Read", "Edit", ...PATH_TOOLS].includes(tool)) return files(tool, specifier, verdict, starts);
  return otherArguments(tool, specifier, verdict);
}
