// Each call of a hook is a new process. It leaves a fingerprint of each secret, by which a later one knows that secret
// again. A fingerprint is salted and short, so that it cannot be turned back into a generated value.
import type * as Crypto from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeError } from "../base/errors.ts";
import { lazyPackage } from "../base/lazy.ts";
import { writeTextFile } from "../base/text-file.ts";
import { mayHoldLearnedValue, type SecretMemory } from "./masker.ts";

const crypto = lazyPackage<typeof Crypto>("node:crypto");

const REMEMBERED = 500;
/** A secret's length and the sum of its characters, which spare hashing most text, and then a salt and the hash. */
const LINE = /^(\d+) (\d+) (\w+) (\w+)$/gm;

const hashOf = (salt: string, value: string): string =>
  crypto().createHmac("sha256", salt).update(value).digest("hex").slice(0, 8);

/** The sum of the characters before each place. */
function runningSums(text: string): number[] {
  const sums = [0];
  for (let at = 0; at < text.length; at++) sums.push((sums[at] as number) + text.charCodeAt(at));
  return sums;
}

function secretsIn(word: string, fingerprints: readonly string[][]): string[] {
  const sums = runningSums(word);
  const found: string[] = [];
  for (const [, lengthText, sumText, salt = "", hash] of fingerprints) {
    const [length, sum] = [Number(lengthText), Number(sumText)];
    for (let end = length; end <= word.length; end++) {
      if ((sums[end] as number) - (sums[end - length] as number) !== sum) continue;
      if (hashOf(salt, word.slice(end - length, end)) === hash) found.push(word.slice(end - length, end));
    }
  }
  return found;
}

export function fingerprintsIn(file: string, onFailure: (reason: string) => void): SecretMemory {
  let fingerprints: string[][] | undefined;
  const searched = new Map<string, string[]>();

  function attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return void onFailure(describeError(error));
    }
  }
  const stored = (): string[][] =>
    (fingerprints ??= attempt(() => (existsSync(file) ? [...readFileSync(file, "latin1").matchAll(LINE)] : [])) ?? []);

  function search(word: string): string[] {
    if (!searched.has(word)) searched.set(word, mayHoldLearnedValue(word) ? secretsIn(word, stored()) : []);
    return searched.get(word) ?? [];
  }

  function store(value: string): void {
    const salt = crypto().randomBytes(8).toString("hex");
    const line = `${value.length} ${runningSums(value).at(-1)} ${salt} ${hashOf(salt, value)}\n`;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if (stored().length >= 2 * REMEMBERED) {
      stored().splice(0, stored().length - REMEMBERED);
      writeTextFile(
        file,
        `${stored()
          .map(([kept]) => `${kept}\n`)
          .join("")}`,
        0o600,
      );
    }
    // Appended, since several hooks can run at once.
    appendFileSync(file, line, { mode: 0o600 });
    stored().push(...line.matchAll(LINE));
  }

  return {
    findIn: (text) => (stored().length > 0 ? text.split(/\s+/).flatMap(search) : []),
    keep(value) {
      if (!secretsIn(value, stored()).includes(value)) attempt(() => store(value));
    },
  };
}
