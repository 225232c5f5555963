// What git can lose and publish, and which branch it does that to.

import type { Classes } from "../model/classes.ts";
import { has, valuesOf } from "./_helpers.ts";
import { isDisposable, looksLikeFile } from "./_losses.ts";
import type { Invocation, ProgramRecord, Situation } from "./_record.ts";
import { sending } from "./_sending.ts";
import { literalWord, type Word } from "./_words.ts";

const DISCARDS = "discards uncommitted changes";
const USUAL_DEFAULTS = ["main", "master", "trunk"];
const TAG = /^(refs\/tags\/|v?\d+\.\d+[\w.+-]*$)/;

/** Where each refspec leads. `undefined` stands for a branch that cannot be told. */
function destinations(invocation: Invocation, situation: Situation): (string | undefined)[] {
  const refspecs = invocation.operands.slice(1);
  if (refspecs.length === 0) return has(invocation, "--tags --all --mirror") ? [] : situation.branches().current;
  return refspecs.flatMap(({ text, template }) => {
    const name = (refspec: string): string => refspec.replace(/^\+?(.*:)?((refs\/)?heads\/)?/s, "");
    if (
      /^(HEAD|@|\$\(git (branch --show-current|(rev-parse --abbrev-ref|symbolic-ref --short) HEAD)\))$/.test(name(text))
    )
      return situation.branches().current;
    return /^([\0*]|$)/.test(name(template)) ? undefined : name(text);
  });
}

function classifyPush(invocation: Invocation, situation: Situation): Classes {
  const { operands } = invocation;
  const branches = destinations(invocation, situation);
  const { main } = situation.branches();
  const isDefault = (name?: string): boolean => name !== undefined && (name === main || USUAL_DEFAULTS.includes(name));
  const publishes =
    (branches.some(isDefault) && "pushes to the default branch") ||
    ((has(invocation, "--all --mirror") || branches.includes(undefined)) && "may push to the default branch") ||
    ((has(invocation, "--tags") || branches.some((name) => TAG.test(name ?? ""))) && "pushes tags");
  const urls = operands.slice(0, 1).filter(({ text }) => /^(?!file:)[^/]+:/.test(text));
  return { "@publishes": publishes || undefined, ...sending(urls.length > 0 && "the repository", urls) };
}

function pushSpellings(invocation: Invocation, situation: Situation): Word[][] {
  const [remote = literalWord("origin"), ...refspecs] = invocation.operands;
  if (refspecs.some(({ text }) => /^\+?:/.test(text))) return [];
  const own = invocation.options.filter(({ owner }) => owner !== invocation.records[0]);
  const kept = own.filter(({ names }) => !names.includes("--set-upstream")).flatMap(({ written }) => written);
  const unsaid = destinations(invocation, situation).filter(
    (name) => name && !refspecs.some(({ text }) => text === name),
  );
  return unsaid
    .slice(0, 8)
    .map((name = "") => [...["git", "push"].map(literalWord), ...new Set(kept), remote, literalWord(name)]);
}

export const PUSH: ProgramRecord = { classify: classifyPush, spellings: pushSpellings };

function checksOutFiles(invocation: Invocation): boolean {
  const { operands, beforeDashes } = invocation;
  if (has(invocation, "-b -B --orphan --detach --track")) return false;
  return (
    operands.length > (beforeDashes ?? 1) ||
    operands.some((word) => /^[.:]|[*/]$/.test(word.text) || looksLikeFile(word.text))
  );
}

function branchAfter(invocation: Invocation): Word | "unknown" | undefined {
  const [created] = valuesOf(invocation, "-b -B -c -C --orphan");
  if (has(invocation, "--detach")) return literalWord("HEAD");
  if (!created && has(invocation, "--track")) return "unknown";
  return created ?? (checksOutFiles(invocation) ? undefined : invocation.operands[0]);
}

export const SWITCH: ProgramRecord = { switchesTo: branchAfter };

export const CHECKOUT: ProgramRecord = {
  ...SWITCH,
  classify(invocation, situation) {
    const isOnDisk = (word: Word): boolean => situation.isFile(situation.pathOf(word));
    const restores = checksOutFiles(invocation) || invocation.operands.slice(0, 1).some(isOnDisk);
    return restores && !has(invocation, "--ours --theirs --patch") ? { "@destructive": DISCARDS } : {};
  },
};

export const REMOVE_WORKTREE: ProgramRecord = {
  classify: (invocation, situation) =>
    has(invocation, "--force") && !invocation.operands.every((word) => isDisposable(word, situation))
      ? { "@destructive": DISCARDS }
      : {},
};

export const GIT_CLASSES: ProgramRecord = {
  queries: "ls-remote !--upload-pack !.*::.*, remote show",
  destroys: {
    [DISCARDS]: `reset --hard|--merge, checkout|switch --force, checkout --pathspec-from-file=.*, restore !--staged|--ours|--theirs|--patch, restore --worktree,
      rm -r --force !--cached, submodule deinit|update --force, read-tree --reset -u, checkout-index -[a-z]*f[a-z]*|--force`,
    "removes untracked files": "clean",
    "discards stashed changes": "stash drop|clear",
    "deletes a branch that may not be merged": "branch --delete --force, update-ref -d",
    "discards the means to recover commits": "reflog expire|delete|drop, gc --prune=now|all, prune",
    "rewrites the history": "filter-branch, filter-repo !--analyze, lfs migrate import|export",
    "overwrites or deletes what a remote holds":
      "push --force|--force-with-lease|--mirror|--delete|--prune, push ... [+:].+",
  },
  downloads: "clone",
  unpacks: "clone",
  printsFolder: { "rev-parse --show-toplevel": "repository" },
};
