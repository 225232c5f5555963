// Whether `@readonly` matches a command, beyond what its record says.

import { words } from "../../base/text.ts";
import { recordOf } from "../../programs/_catalogue.ts";
import type { Effects } from "../../programs/_effects.ts";
import type { Word } from "../../programs/_words.ts";
import { isConstantCase, isSecretName } from "../../secrets/names.ts";
import type { Spelling } from "../parts.ts";

/** Anywhere else, a program of that name could be anything. */
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\//;
const ENVIRONMENT = /\/environ$/;

/** A URL or a connection string holds a password as often as not, so only these are taken to hold none. */
const PUBLIC_VARIABLE = new RegExp(
  `^(${words(`HOME PATH (OLD)?PWD SHELL SHLVL USER(NAME)? LOGNAME HOST(NAME|TYPE)? OSTYPE TERM.* TZ LANG.* LC_.* CI EDITOR VISUAL
    PAGER TMP TEMP TMPDIR DISPLAY COLUMNS LINES IFS RANDOM SECONDS LINENO E?UID PPID PIPESTATUS BASH_.* ZSH_.* FUNCNAME REPLY OPT(ARG|IND)
    GO[A-Z]* DEBUG PORT PREFIX NO_COLOR .*(PATH|_(HOME|ROOT|DIR|FILE|PREFIX|ENV|VERSION|REGION|PROFILE|BRANCH|SHA|REF|ACTIONS|WORKSPACE))`).join(
    "|",
  )})$`,
);

/** Names in lower case are a script's own by custom, but for these. */
const ADDRESS = /(proxy|_ur[il]|dsn)$/;

const mayBeSecret = (name: string): boolean =>
  isConstantCase(name) ? !PUBLIC_VARIABLE.test(name) : ADDRESS.test(name);

/** Whether the line is sure to give the variable a value of its own before that place. */
function isSetBefore(name: string, before: string): boolean {
  const setting = new RegExp(String.raw`(^|[;\n]|&&)\s*(export )?${name}=|\b(for|read(?: -r)?) ${name}\b`).exec(before);
  if (!setting || setting[3]) return Boolean(setting);
  const isUnconditional = !/[(|]|\b(if|case|while|until)\b/.test(
    before.slice(0, setting.index).replace(/\$\([^()]*\)/g, ""),
  );
  const rest = before.slice(setting.index + setting[0].length);
  return isUnconditional && (setting[1] === "&&" ? /&&/.test(rest) && !/[;\n]/.test(rest) : /[;\n]|&&/.test(rest));
}

/** Once a line expands a variable that may hold a secret, any other could hold its value. */
export function secretExpandedIn(script: string): string | undefined {
  const seen = new Set<string>();
  for (const { 1: name = "", index } of script.matchAll(/\$\{?[!=~^]?([A-Za-z_]\w*)/g)) {
    if (seen.has(name)) continue;
    if (isSecretName(name) || (mayBeSecret(name) && !isSetBefore(name, script.slice(0, index)))) return name;
    seen.add(name);
  }
  return undefined;
}

/** Why it does more than look, to follow "it". */
export function whatElseItDoes(
  { prefix, words }: Spelling,
  effects: readonly Effects[],
  stdin: Word | undefined,
  secret?: string,
): string | undefined {
  const [program] = words;
  const does = effects.find((one) => one.does)?.does;
  if (does) return does;
  if (!program || program.computed || !recordOf(program.text.replace(SYSTEM_FOLDER, "")))
    return "may not be the program that it is named after";
  if (prefix[0]) return `is run with ${prefix[0].text}, which could change what it does`;
  if (secret && (stdin?.computed || words.some(({ computed }) => computed)))
    return `could print $${secret}, which may hold a secret`;
  const reads = effects
    .flatMap(({ files }) => files)
    .some(({ word, access }) => access === "read" && ENVIRONMENT.test(word.path));
  return reads ? "could print secret variables" : undefined;
}
