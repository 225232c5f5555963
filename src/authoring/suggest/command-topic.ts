// The rule for a command: its class, or its first words as far as they say what will run.

import { namesOf } from "../../model/classes.ts";
import type { CommandPart } from "../../plan/parts.ts";
import { programName, recordOf } from "../../programs/_catalogue.ts";
import { PROJECT_CODE } from "../../programs/_helpers.ts";
import { currentRecord, readInvocation } from "../../programs/_invocation.ts";
import type { Word } from "../../programs/_words.ts";
import { joinWords } from "../../programs/_words.ts";
import type { Topic } from "../../replay/overview.ts";
import { runsAnything } from "../warnings.ts";

const MOST_WORDS = 5;
const SUBCOMMAND = /^[a-z][a-z:_-]*$/;
/** A task, a module, a package or a file in the workspace. */
const SCRIPT = /^[\w@.][\w@:./-]*$/;
/** Their first operand is a script that the project has written. */
const TASK_RUNNERS =
  /^(g?make|just|task|rake|(npm|pnpm|yarn|bun|mise|composer|deno|pdm|turbo|nx) (run|run-script|task))$/;
/** With any arguments, these send data, run text, or change what later commands do. */
const TOO_WIDE =
  /^(rm|curl|wget|ssh|scp|rsync|nc|kill|pkill|killall|export|chown|sqlite3|psql|mysql|sed|find|tar)$|^read\b|^tmux (new|send|split|run|respawn)| (api|config|auth|secret)( |$)/;
const RUNS_BY_ITS_NAME = /^(exec|eval|send|shell|ssh)$/;
/** One rule does for all their subcommands, since those that lose work are in `@destructive`. */
const KEPT_WHOLE = /^(git (stash|worktree)|go mod)$/;
/** These lead up to what will run. */
const LEADS_ON = /^(-m|--)$/;

const STARTS_AGENT = /^(aider|amp|claude|codex|copilot|cursor-agent|fx|gemini|goose|opencode|qwen)( |$)/;
/** `lint:go` and `lint:css` are one family. `db:seed` and `db:drop` are not. */
const SCRIPT_FAMILY = / (lint|test|check|fmt|format|typecheck):[\w:.-]+$/;

const BY_ITS_NAME = /\/|test|jest|spec|\b(run|build|mvn|gradle|tox|nox)\b/;

let runners: Set<string> | undefined;

/** Whether the words that follow could be any code. */
function runsAnyText(named: Word[]): boolean {
  runners ??= new Set(runsAnything());
  const invocation = readInvocation(named);
  const { runs, interprets, subcommands, inspect } = currentRecord(invocation);
  if (runners.has(joinWords(named))) return true;
  if (KEPT_WHOLE.test(joinWords(named))) return false;
  if (invocation.operands.length === 0 && invocation.options.length === 0)
    return (
      Boolean(subcommands ?? interprets ?? (runs && (!inspect || runs.takesPackage))) ||
      TASK_RUNNERS.test(invocation.names.join(" "))
    );
  // `uv run python` is as open as `python`.
  return Boolean(runs) && !subcommands && invocation.operands.length > 0 && runsAnyText(invocation.operands);
}

/** Where no record lists a program's subcommands, its first plain word is most likely one. */
function fewestWords(all: Word[]): number {
  const invocation = readInvocation(all);
  const { syntax, operands, subcommands, interprets } = currentRecord(invocation);
  const isScript = invocation.records.length === 0 && all[0]?.text.includes("/");
  if (syntax !== "words" || operands || subcommands || interprets || isScript) return 1;
  const at = all.findIndex(({ text }, index) => index > 0 && !text.startsWith("-"));
  const isNear = at === 1 || (at === 2 && invocation.records.length > 0);
  return isNear && SUBCOMMAND.test(all[at]?.text ?? "") ? at + 1 : 1;
}

/** An unknown program is taken for a runner by its subcommand's name, or by a known program after `--`. */
function seemsToRunOthers([program, ...rest]: Word[]): boolean {
  if (recordOf(programName(program?.text ?? ""))) return false;
  const handsOn = rest.some(({ text }, index) => rest[index - 1]?.text === "--" && recordOf(text));
  return handsOn || RUNS_BY_ITS_NAME.test(rest[0]?.text ?? "");
}

function namingWords(all: Word[]): Word[] | undefined {
  if (seemsToRunOthers(all)) return undefined;
  if (all.length === 2 && /^--(help|version)$/.test(all[1]?.text ?? "")) return all;
  for (let length = fewestWords(all); length <= Math.min(all.length, MOST_WORDS); length++) {
    const last = all[length - 1] as Word;
    if (LEADS_ON.test(last.text)) continue;
    if (last.computed || !SCRIPT.test(last.text) || last.text.includes("../")) return undefined;
    if (!runsAnyText(all.slice(0, length))) return all.slice(0, length);
  }
  return undefined;
}

export function commandTopic({ main, equivalent, classes, does = "" }: CommandPart): Topic {
  const category = "bash";
  const [className] = namesOf(classes);
  if (className === "@readonly" || className === "@queries") return { name: className, category, pattern: className };
  const { prefix, words: all } = equivalent?.at(-1) ?? main;
  const named = className ? undefined : namingWords(all);
  const name = named ? joinWords(named) : readInvocation(all).names.join(" ") || main.text;
  if (className) return { name, category, obstacle: `it ${classes[className]}` };
  if (!named) return { name, category, obstacle: "an allow would run any text, or name one machine's files" };
  if (prefix.length > 0) return { name, category, obstacle: "the variables before it could change what it runs" };
  if (STARTS_AGENT.test(name)) return { name, category, obstacle: "another agent would do whatever it is told" };
  if (TOO_WIDE.test(name)) return { name, category, obstacle: "what matters is in its arguments" };
  const { names, records, operands } = readInvocation(named);
  const runsProjectCode =
    does.includes(PROJECT_CODE) ||
    BY_ITS_NAME.test(name) ||
    TASK_RUNNERS.test(names.join(" ")) ||
    (operands.length > 0 && records.some(({ runs, interprets }) => runs ?? interprets));
  const family = runsProjectCode ? name.replace(SCRIPT_FAMILY, " $1:*") : name;
  const pattern = family === name ? `${name} *` : family;
  return { name: family, category, pattern, runsProjectCode: runsProjectCode || undefined };
}
