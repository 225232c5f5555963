// Finds secrets in free text, in one pass: each form of secret names the words that give it away.
import { words } from "../base/text.ts";
import { disguisedLines, undisguise } from "./disguises.ts";
import { cloudMembers, cloudSections } from "./forms/cloud.ts";
import { type FoundSecret, type Scan, type SecretForm, textOf } from "./forms/form.ts";
import { secretData } from "./forms/kubernetes.ts";
import { namedValues } from "./forms/named-values.ts";
import { passwordOptions, pipedPasswords, sqlPasswords, storedSecrets } from "./forms/programs.ts";
import { encoded, keyEndings, privateKeys, tokens } from "./forms/shapes.ts";
import { addresses, codes, connectionStrings, urls } from "./forms/urls.ts";
import { createWordSearch } from "./word-search.ts";

/** Where two forms' words start at one place, the earlier form reads first. */
const FORMS = [
  ...[tokens, encoded, privateKeys, keyEndings],
  ...[urls, addresses, codes, connectionStrings],
  ...[passwordOptions, pipedPasswords, storedSecrets, sqlPasswords],
  ...[cloudMembers, cloudSections, secretData, namedValues],
];
const FORM_BY_WORD = new Map<string, SecretForm>(
  FORMS.flatMap((form) => words(form.words).map((word) => [word.replace("␣", " "), form])),
);
const findWords = createWordSearch([...FORM_BY_WORD.keys()]);

/** Text with no hint holds nothing that `findSecrets` would find, whether or not it is JSON-escaped. */
export const holdsHint = (text: string): boolean => findWords(text, 1).length > 0;

/** How many layers of quoting or encoding are looked through. */
const DEEPEST = 3;

/** With `mayBeJudged`, the text may be a command, and a value that could end in two places ends at the earlier. */
export function findSecrets(text: string, mayBeJudged: boolean, depth = 0): FoundSecret[] {
  const hints = findWords(text);
  const holdsSecret = (inner: string): boolean => depth < DEEPEST && findSecrets(inner, false, depth + 1).length > 0;
  const scan: Scan = { text, mayBeJudged, found: [], position: 0, searchedTo: 0, holdsSecret };
  for (const { at, word } of hints) if (at >= scan.position) FORM_BY_WORD.get(word)?.read(scan, at);
  if (hints.length === 0 || depth === DEEPEST) return scan.found;

  for (const lines of disguisedLines(text)) {
    const disguised = textOf(text, lines);
    if (!holdsHint(disguised)) continue;
    const { plain, original } = undisguise(disguised);
    for (const finding of plain === disguised ? [] : findSecrets(plain, mayBeJudged, depth + 1)) {
      const { start, end } = original(finding);
      scan.found.push({ ...finding, start: lines.start + start, end: lines.start + end });
    }
  }
  return scan.found;
}
