// Finds what a jq or yq filter reaches besides its input.

import { lookUp } from "../base/json.ts";
import { Cursor, NOT_UNDERSTOOD } from "./_scripts.ts";

const ACTIVE_NAMES: Record<string, string> = {
  env: "reads the environment",
  ENV: "reads the environment",
  $ENV: "reads the environment",
  import: "loads another file",
  include: "loads another file",
  modulemeta: "loads another file",
  get_search_list: "looks beyond its input",
  input_filename: "looks beyond its input",
};

/** Versions of jq disagree on whether a backslash or a carriage return ends a comment. */
const SPACE = /(?:\s|#[^\n\r\\]*(?=\n|$))*/y;
const TOKEN = /[.$]?[A-Za-z_]\w*|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|\.\.|[^#]/y;
const STRING_UP_TO_CODE = /(?:[^"\\]|\\[^(])*(?:"|\\\()/y;

/** Why a jq filter does more than look, if it does. */
export function readJq(filter: string): string | undefined {
  const cursor = new Cursor(filter);
  // The brackets that are open, with a quote for each `\(` in a string.
  const open: string[] = [];
  let last = "";
  for (cursor.take(SPACE); !cursor.isDone; cursor.take(SPACE)) {
    const token = cursor.take(TOKEN);
    if (token === undefined) return NOT_UNDERSTOOD;
    // Between two commas it could be a value, within an `if`.
    const isKey =
      open.at(-1) === "{" && /^[a-z]/.test(token) && (last === "{" || (last === "," && cursor.sees(/\s*[:}]/y)));
    const does = isKey ? undefined : lookUp(ACTIVE_NAMES, token);
    if (does) return does;
    if ("([{".includes(token)) open.push(token);
    if (token === '"' || (")]}".includes(token) && open.pop() === '"')) {
      const text = cursor.take(STRING_UP_TO_CODE);
      if (text === undefined) return NOT_UNDERSTOOD;
      if (text.endsWith("(")) open.push('"');
    }
    last = token;
  }
  return undefined;
}

/** Two programs are called yq. One passes its filter to jq; the other needs no space between its operators. */
export function readYq(filter: string): string | undefined {
  const operator = /env|load|eval|system/.exec(filter.replace(/(?<![.\d])(\.[A-Za-z_]\w*)+/g, "."))?.[0];
  return operator ? `looks beyond its input, with ${operator}` : readJq(filter);
}
