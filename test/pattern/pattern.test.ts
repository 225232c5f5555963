// Each piece of the pattern machinery, against trying every short text.
import fc from "fast-check";
import { expect, test } from "vitest";
import { absolute, normalisePlace } from "../../src/model/place.ts";
import { plain } from "../../src/pattern/alphabet.ts";
import { indexByStart } from "../../src/pattern/index-by-start.ts";
import { markPath, NEVER_A_PATH, unmarkPath } from "../../src/pattern/paths.ts";
import { compile, glob, matches, overlap } from "../../src/pattern/pattern.ts";
import { FRESH, textsBetween } from "../../src/pattern/search.ts";
import { commandShape } from "../../src/policy/command-patterns.ts";
import { runs, sequences } from "../support/index.ts";

const textOf = (characters, maxLength = 6) =>
  fc.array(fc.constantFrom(...characters), { maxLength }).map((list) => list.join(""));

/** With three tokens each, two patterns that share a text share one of at most six characters. */
const shortPattern = fc
  .tuple(fc.constantFrom("", "", "a="), textOf(["a", " ", "*", "?"], 3))
  .map(([prefix, rest]) => compile(commandShape(prefix + rest)));
const TEXTS = sequences(["a", " ", "z"], 6).flatMap((letters) => ["", "a="].map((start) => start + letters.join("")));

test("patterns match as the regular expressions that they stand for", () => {
  const property = fc.property(textOf("ab*?🎉"), textOf("ab/\n🎉"), (pattern, subject) => {
    const expression = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`, "su");
    expect(matches(compile(glob(pattern)), subject)).toBe(expression.test(subject));
  });
  fc.assert(property, runs(3000));
});

test("two patterns overlap if, and only if, some text matches both", () => {
  const seen = { true: 0, false: 0 };
  const property = fc.property(shortPattern, shortPattern, (a, b) => {
    const isShared = TEXTS.some((text) => matches(a, text) && matches(b, text));
    seen[isShared]++;
    expect(overlap(a, b)).toBe(isShared);
    if (isShared) expect(indexByStart([a])(b)).toEqual([0]);
  });
  fc.assert(property, runs(600));
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(100);
});

test("the search finds a text between patterns if there is one, and finds no other", () => {
  const seen = { true: 0, false: 0 };
  const property = fc.property(shortPattern, fc.array(shortPattern, { maxLength: 4 }), (must, mustNot) => {
    const fits = (text) => matches(must, text) && !mustNot.some((other) => matches(other, text));
    const found = [...textsBetween([must], mustNot, { steps: 1e6 })].map((text) => text.replaceAll(FRESH, "z"));
    seen[found.length > 0]++;
    expect(found.filter((text) => !fits(text))).toEqual([]);
    if (TEXTS.some(fits)) expect(found).not.toEqual([]);
  });
  fc.assert(property, runs(600));
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(30);
});

test("no path is a text that the proof leaves out, and each can be read back", () => {
  const path = textOf(["/", "/", "a", "b", ".", "..", "~", "\ufdd4", "\ufdd0"], 8);
  const property = fc.property(path, path, path, (written, workspace, home) => {
    const place = normalisePlace({ workspace: `/${workspace}`, home: `/${home}` });
    const normal = absolute(written, place);
    const text = markPath(normal, place);
    expect(NEVER_A_PATH.filter((never) => matches(never, text))).toEqual([]);
    expect(unmarkPath(text).path).toBe(plain(normal));
  });
  fc.assert(property, runs(3000));
});
