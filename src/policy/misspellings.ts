// Any key may name some tool, so a slip cannot be an error. But a deny under a misspelt key protects nothing.
import { lookUp } from "../base/json.ts";
import { likelyName } from "../base/text.ts";
import { categoryNamed, KINDS, KNOWN_NAMES } from "../calls/categories.ts";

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
  if (/[“”‘’\u00a0\u200b\u2013\u2014]/.test(pattern) && categoryNamed(key) === "bash") {
    return `"${pattern}" holds a typographic quote, dash or space, which a typed command will not match. Retype it`;
  }
  return undefined;
}
