import type { FileUse } from "./_record.ts";

/** In a template, stands for text that is computed and so could be anything. No shell word can hold a NUL. */
export const HOLE = "\0";

/** Among a word's `sources`: text from a command's output, or from some other place that the line may control. */
export const OPAQUE = "$(";

/** A stretch of a word: literal text, or one thing that the shell expands. */
export type Piece =
  | { type: "text" | "glob" | "braces" | "other"; text: string }
  | { type: "variable"; text: string; name: string; isQuoted: boolean };

export interface Word {
  /** After quote removal. What is computed stays as written. */
  text: string;
  /** As `text`, with a hole for each piece that is computed. */
  template: string;
  /** The best guess at it as a path: without a glob's stars, and with `$HOME` as `~`. */
  path: string;
  computed: boolean;
  /** It holds an unquoted expansion, so it may become several words, or none. */
  splits: boolean;
  /** The variables that its value comes from. */
  sources: readonly string[];
  /** Set where the shell expands it. */
  pieces?: Piece[];
  /** A glob that no disk has expanded. Its `path` keeps its wildcards. */
  isGlob?: true;
  /** A glob that matches nothing on the disk, and so stays as it is. */
  matchesNothing?: true;
  /** It is filled in at run time, with the paths that another command found. */
  standsFor?: readonly FileUse[];
}

export function literalWord(text: string): Word {
  return { text, template: text, path: text, computed: false, splits: false, sources: [], pieces: undefined };
}

/** A word with the same edit made to each of its texts. */
export function edited(word: Word, edit: (text: string) => string): Word {
  return { ...word, text: edit(word.text), template: edit(word.template), path: edit(word.path) };
}

/** A word in which `placeholder` is replaced at run time, as `{}` is by `find`. */
export function withPlaceholder(
  word: Word,
  placeholder: string,
  sources: readonly string[],
  found?: readonly FileUse[],
): Word {
  if (placeholder === "" || !word.text.includes(placeholder)) return word;
  const template = word.template.replaceAll(placeholder, HOLE);
  return {
    ...word,
    template,
    computed: true,
    sources: [...word.sources, ...sources],
    pieces: undefined,
    standsFor: word.text === placeholder ? found : undefined,
  };
}

export const joinWords = (words: readonly Word[]): string => words.map((word) => word.text).join(" ");
export const baseName = (program: string): string => program.slice(program.lastIndexOf("/") + 1);
