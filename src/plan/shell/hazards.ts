import { flatMap } from "../../base/flat-map.ts";
import { shorten } from "../../base/text.ts";
import { couldBeOption, optionsOf } from "../../programs/_options.ts";
import type { Invocation } from "../../programs/_record.ts";
import type { Word } from "../../programs/_words.ts";
import { ZSH_BUILTINS } from "./names.ts";

/** Something in a command's words that the walk must act on. */
export type Hazard =
  | { type: "doubt"; why: string }
  /** Shell text that looks like data. */
  | { type: "script"; text: string }
  | { type: "sets"; name: string; isNumber: boolean }
  /** It changes how later commands are read or run. */
  | { type: "unusual"; why: string }
  /** The command is free only if these hold numbers. */
  | { type: "computes"; sources: readonly string[] }
  /** A doubt, if the line itself can choose one of these words' values. */
  | { type: "steerable"; words: readonly Word[]; could: string };

const SUBSCRIPT_WITH_CODE = /\w\[.{0,200}?(\$\(|`)/s;

export const doubtIf = (holds: unknown, why: string): Hazard[] => (holds ? [{ type: "doubt", why }] : []);

/** `x='a[$(command)]'` looks like data, but bash runs the command wherever it takes the text for a variable. */
export function subscriptHazards(text: string): Hazard[] {
  const found = SUBSCRIPT_WITH_CODE.exec(text);
  if (!found) return [];
  return [
    { type: "script", text: `: ${text.slice(found.index + 2).replace(/\][^\]]*$/, "")}` },
    { type: "doubt", why: `bash can run the command in the subscript of ${shorten(text, 40)}` },
  ];
}

export function programHazards([program]: readonly Word[]): Hazard[] {
  if (program?.computed) return doubtIf(true, "the program is computed, so it could be any; write its name out");
  const name = program?.text ?? "x";
  return [
    // Joined into a subject, such a name would read as a prefix or as a program and its argument.
    ...doubtIf(/^[^/]*[=\s]|^$/.test(name), "the program's name is empty, or holds a space or an equals sign"),
    ...doubtIf(
      ZSH_BUILTINS.has(name) || /^[{!]|^-$/.test(name),
      `to zsh, ${shorten(name, 40)} is syntax, and may run more`,
    ),
  ];
}

/** The risky options that a command has, and the computed words that could become one. */
export function risksOf(
  words: readonly Word[],
  { records: [program], options, operands }: Invocation,
): { options: string[]; hazards: Hazard[] } {
  if (!program?.riskyOptions) return { options: [], hazards: [] };
  const specs = optionsOf(program);
  const isValue = (index: number): boolean => specs.get(words[index - 1]?.text ?? "")?.takes === 1;
  // Its own options stand anywhere, or else before its subcommand.
  const inOptions = new Set(
    options.filter(({ owner }) => (owner ?? program) === program).flatMap(({ written }) => written),
  );
  const end = program.subcommands ? words.findIndex((word, index) => index > 0 && !inOptions.has(word)) : -1;
  const own = end === -1 ? words : words.slice(0, end + 1);
  const names =
    program.syntax === "text"
      ? operands.map(({ text }) => text)
      : flatMap(options, ({ owner, names: all, values: [value] }) =>
          owner === program && !program.plainValues?.test(value?.template ?? "") ? all : [],
        );
  const risky = [...new Set(names)].filter((name) => specs.get(name)?.isRisky);
  const unsure = own.filter((word, index) => word.splits || (couldBeOption(word) && !isValue(index)));
  return {
    options: risky,
    hazards: [{ type: "steerable", words: unsure, could: "be an option that removes files or runs another program" }],
  };
}
