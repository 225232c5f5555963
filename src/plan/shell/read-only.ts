// Whether `@readonly` matches a command, beyond what its record says.

import { recordOf } from "../../programs/_catalogue.ts";
import type { Effects } from "../../programs/_effects.ts";
import type { Word } from "../../programs/_words.ts";
import { isSecretName } from "../../secrets/names.ts";
import type { Spelling } from "../parts.ts";

/** Anywhere else, a program of that name could be anything. */
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\//;
const ENVIRONMENT = /\/environ$/;

/** Once a line expands one, any other variable could hold its value. */
export function secretExpandedIn(script: string): string | undefined {
  return Array.from(script.matchAll(/\$\{?[!=~^]?([A-Za-z_]\w*)/g), ([, name = ""]) => name).find(isSecretName);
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
    return `could print $${secret}, which looks secret`;
  const reads = effects
    .flatMap(({ files }) => files)
    .some(({ word, access }) => access === "read" && ENVIRONMENT.test(word.path));
  return reads ? "could print secret variables" : undefined;
}
