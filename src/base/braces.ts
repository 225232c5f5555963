import type * as Braces from "brace-expansion";
import { lazyPackage } from "./lazy.ts";

const braces = lazyPackage<typeof Braces>("brace-expansion");

/** `a.{js,ts}` as `a.js` and `a.ts`, as bash expands it. Nothing, if that makes more than `most`. */
export function expandBraces(text: string, most: number): string[] | undefined {
  const { expand, EXPANSION_MAX_LENGTH } = braces();
  const all = expand(text, { max: most + 1 });
  // At its limit on length, the package leaves out the rest and does not say so.
  const mayBeCut = all.reduce((sum, { length }) => sum + length, text.length) > EXPANSION_MAX_LENGTH;
  return all.length > most || mayBeCut ? undefined : all;
}

const ONE_CHOICE = /\{([^{},]*)\}/g;

/** The same for a search tool's glob, in which `{a}` is `a`, `{1..3}` is no range, and `\` and `$` protect no brace. */
export function expandGlob(glob: string, most: number): string[] | undefined {
  if (!glob.includes("{")) return [glob];
  // The slash keeps an empty choice, which bash would drop.
  const forBash = `/${glob.replace(/[\\$%\n]/g, encodeURIComponent).replace(ONE_CHOICE, "$1")}`;
  const all = expandBraces(forBash, most)?.map((one) => decodeURIComponent(one.slice(1).replace(ONE_CHOICE, "$1")));
  return all?.some((one) => /\{[^{}]*\}/.test(one)) ? undefined : all;
}
