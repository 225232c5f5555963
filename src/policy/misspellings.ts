// Any key may name some tool, so a slip cannot be an error. But a deny under a misspelt key protects nothing.

import { lookUp } from "../base/json.ts";
import { likelyName } from "../base/text.ts";
import { categoryNamed, effectOf, KINDS, KNOWN_NAMES } from "../model/categories.ts";
import { COMMAND_CLASSES } from "../model/classes.ts";
import { SECRETS } from "../model/secret-files.ts";

const SYNONYMS: Record<string, string> = {
  shell: "bash",
  sh: "bash",
  command: "bash",
  execute: "bash",
  write: "edit",
  delete: "delete_file",
  rename: "rename_file",
  move: "rename_file",
  copy: "copy_file",
  search: "grep",
  fetch: "web_fetch",
};

/** Habits from other tools' patterns. */
const COMMAND_SLIPS: [RegExp, string][] = [
  [
    /[“”‘’\u00a0\u200b\u2013\u2014]/,
    "holds a typographic quote, dash or space, which a typed command will not match. Retype it",
  ],
  [
    new RegExp(`^(?!(${COMMAND_CLASSES.join("|")})$)@`),
    `is not a class of commands. Write one of these alone: ${COMMAND_CLASSES.join(", ")}`,
  ],
  [/^(?!.*\brun )[\w -]+:\*$/, 'needs a colon in the command. For any arguments, end it with " *"'],
];
const PATH_SLIPS: [RegExp, string][] = [
  [
    new RegExp(`^(?!${SECRETS}$)(@secrets?|${COMMAND_CLASSES.join("|")})$`, "i"),
    `is not a class of files. The only one is "${SECRETS}"`,
  ],
  [/[^*/]\/$/, 'matches the folder alone. For what is in it, end it with "/**"'],
  [/^\$\{?HOME\b/, "is not expanded. Write ~ for the home folder"],
  [/\{[^{}]*,[^{}]*\}/, "has braces, which match only themselves. Write one rule for each choice"],
];

/** Keys that mean something in other agents' settings, and nothing here. */
const FOREIGN_KEYS = {
  top: ["permissions", "agent"],
  /** They can deny, though as plain text they say something else. */
  object: ["tools", "mode", "sandbox"],
  category: [
    "external_directory",
    "webfetch",
    "websearch",
    "doom_loop",
    "permissions",
    "agent",
    "defaultMode",
    "additionalDirectories",
  ],
};

/** `Tool(specifier)`. */
const FOREIGN_RULE = /^\w+\(.*\)$/s;
/** The name, or the `$schema`, of settings that look like a policy, but whose keys and patterns mean other things. */
const LOOKALIKE = /(^|[\\/])opencode\.(jsonc?$|ai\/)/;

export const CONVERT = "convert it with `acp-fx policy import`";

export function lookalikeProblem(name: unknown): string | undefined {
  if (typeof name !== "string" || !LOOKALIKE.test(name)) return undefined;
  return `these are another agent's settings, and some of their rules do not mean that here. To keep them, ${CONVERT}`;
}

/** For a file that is not JSON at all. */
export const holdsForeignRules = (text: string): boolean =>
  !/^\s*[{/]/.test(text) && /^[ \t]*(\w+_rule\s*\(|\[\[\s*rule\s*\]\])/m.test(text);

export function foreignKeyProblem(key: string, level: keyof typeof FOREIGN_KEYS): string | undefined {
  if (!FOREIGN_KEYS[level].includes(key) && !(level === "category" && FOREIGN_RULE.test(key))) return undefined;
  return `"${key}" is from another agent's settings, and its rules do not mean that here. To keep them, ${CONVERT}`;
}

/** Some agents name an MCP tool without our prefix: `github_merge`, `github_*` or `github*`. */
export function mayNameMcpTool(key: string): boolean {
  const [, start, end] = /^(?!mcp)([\w-]+)(\*|$)/.exec(key) ?? [];
  if (start === undefined) return false;
  return end ? !KNOWN_NAMES.some((name) => name.startsWith(start)) : key.includes("_") && !categoryNamed(key);
}

export function serverKeyProblem(key: string): string | undefined {
  if (!key.endsWith("_*") || !mayNameMcpTool(key)) return undefined;
  return `"${key}" matches no MCP tool, unless it denies. For a server's tools, write "mcp_${key}", or if the file is another agent's, ${CONVERT}`;
}

export function keyProblem(key: string): string | undefined {
  if (key === "kind" || key === "title" || categoryNamed(key) || /[*?]/.test(key)) return undefined;
  const likely = lookUp(SYNONYMS, key.toLowerCase()) ?? likelyName(key, [...KNOWN_NAMES, "kind", "title"]);
  if (likely) return `"${key}" is not a known category. Did you mean "${likely}"?`;
  return /\s/.test(key) ? `"${key}" is not a category. If it is a command, move it under "bash"` : undefined;
}

export function patternProblem(key: string, pattern: string): string | undefined {
  if (key === "kind" && !/[*?]|^_/.test(pattern) && !KINDS.includes(pattern)) {
    const likely = likelyName(pattern, KINDS);
    return `"${pattern}" is not a protocol kind. ${likely ? `Did you mean "${likely}"?` : `They are ${KINDS.join(", ")}`}`;
  }
  if (key === "web_fetch" && (!/^(domain:|\*)/i.test(pattern) || pattern.includes("/"))) {
    return `"${pattern}" matches no fetch. Write the host alone, as in "domain:example.com"`;
  }
  if (key === "task" && !/^[*?{]/.test(pattern))
    return `"${pattern}" matches no call, whose subject is its arguments as JSON. If the file is another agent's, ${CONVERT}`;
  const category = categoryNamed(key) ?? "";
  const slips = category === "bash" ? COMMAND_SLIPS : effectOf(category) ? PATH_SLIPS : [];
  const [, problem] = slips.find(([shape]) => shape.test(pattern)) ?? [];
  return problem && `"${pattern}" ${problem}`;
}
