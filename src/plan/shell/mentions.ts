// Commands and paths that a command may only mention: in an unknown program's words, or in an inline script's strings.

import { flatMap } from "../../base/flat-map.ts";
import { quoteWord } from "../../calls/commands.ts";
import type { Classes } from "../../model/classes.ts";
import { spend } from "../../pattern/budget.ts";
import { recordOf } from "../../programs/_catalogue.ts";
import type { InlineScript } from "../../programs/_inline.ts";
import { currentRecord } from "../../programs/_invocation.ts";
import type { Invocation } from "../../programs/_record.ts";
import { locate } from "../context.ts";
import { MAX_PATH_LENGTH } from "../file-parts.ts";
import type { CommandPart } from "../parts.ts";
import { COSTS } from "./budget.ts";
import type { Scope, Walk } from "./walk.ts";

/** Past this many, only the name of a known program starts a tail. */
const ANY_TAILS = 8;
const MOST_TAILS = 32;
const MOST_WORDS = 100;
const STARTS_COMMAND = /^\s*[\w./~][\w./+=-]*(\s|$)/;
const NAMES_ENVIRONMENT = /^(process|import\.meta|Deno|Bun)\.env\b/;

/** A word such as `shutdown`, all alone, is far likelier to be a subcommand or a label than the program. */
const readMentioned = (walk: Walk, text: string, scope: Scope): CommandPart[] =>
  walk.readAside(text, scope).map((part) => (/\s/.test(text) ? part : { ...part, classes: {} }));

/** For a program whose record, if it has one, does not say what its words are. */
export function mentionTails(walk: Walk, part: CommandPart, invocation: Invocation, scope: Scope): void {
  const { words } = part.main;
  const { syntax, operands, inspect, subcommands } = currentRecord(invocation);
  const isUnknown = syntax === "words" && !operands && !inspect && !subcommands;
  if (!isUnknown || words.length < 2) return;
  // Paid for now, since whether the tails are ever read depends on the policy.
  spend(walk.budget, COSTS.tailWord * words.length);
  part.mentioned = () => {
    const quoted = words.map(({ text, computed }) => (computed && !/\s/.test(text) ? text : quoteWord(text)));
    return [...words.entries()]
      .filter(([at, { text }]) => at > 0 && STARTS_COMMAND.test(text))
      .filter(([, { text }], count) => count < ANY_TAILS || recordOf(text))
      .slice(0, MOST_TAILS)
      .flatMap(([at, { text }]) =>
        readMentioned(walk, /\s/.test(text) ? text : quoted.slice(at, at + MOST_WORDS).join(" "), scope),
      );
  };
}

/** Gives the harmful classes of the commands that the script plainly runs. */
export function mentionInScript(
  walk: Walk,
  part: CommandPart,
  { strings, commands }: InlineScript,
  scope: Scope,
): Classes {
  const isPath = (text: string): boolean =>
    text.length <= MAX_PATH_LENGTH && /\w/.test(text) && !/\s|:\/\//.test(text) && !NAMES_ENVIRONMENT.test(text);
  // A script has too many strings to ask the disk about each.
  const site = { ...walk.site, resolve: undefined };
  for (const path of scope.runs === "elsewhere" ? [] : new Set(strings.filter(isPath)))
    part.paths.push(...locate(path, site, scope.directory.path));

  const run = commands.filter(({ isRun }) => isRun).flatMap(({ text }) => walk.readAside(text, scope));
  const others = commands.filter(({ text, isRun }) => !isRun && STARTS_COMMAND.test(text) && !text.includes("\n"));
  part.mentioned = () => [
    ...run,
    ...[...new Set(others.map(({ text }) => text))].flatMap((text) => readMentioned(walk, text, scope)),
  ];
  const classes = flatMap(run, (one) => Object.entries(one.classes));
  return Object.fromEntries(classes.filter(([name]) => name !== "@readonly" && name !== "@queries"));
}
