// Tells what a machine drew at random from what a person named.

/** For each letter, those that often follow it within a word. They make 97 in 100 of the pairs in identifiers. */
const FOLLOWERS = `a:bcdfgiklmnprstuvxy b:aeijlorsuy c:acehiklorstuy d:adeilorsu e:abcdefgilmnpqrstvwxy f:aefilorsu
  g:aeghilnorsu h:aeiort i:abcdefglmnoprstvxz j:es k:eis l:adeilostuvy m:abeimopsu n:acdefgiklnostuv
  o:abcdfgiklmnoprstuvw p:adehiloprstuy q:u r:acdegiklmnoprstuvy s:acehiklnopstuy t:acehiloprstuy
  u:abcdefgilmnprst v:aei w:aehinors x:eipt y:mnpstw z:eo`;
/** Both cases of a letter have the same five low bits. */
const pairAt = (text: string, at: number): number => ((text.charCodeAt(at) & 31) << 5) | (text.charCodeAt(at + 1) & 31);
const IS_COMMON = new Uint8Array(32 * 32);
for (const [letter, _colon, ...followers] of FOLLOWERS.split(/\s+/))
  for (const next of followers) IS_COMMON[pairAt(letter + next, 0)] = 1;

/** Enough of a value to judge it by. */
export const SAMPLE_LENGTH = 256;
const RUNS = /[A-Za-z\d]{8,}/g;
const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const DATE = /^20\d\d[01]\d[0-3]\d/;

/** How surprising each step from one character to the next is. A common pair of letters counts for nothing. */
const SURPRISE = { newWord: 0.7, nextDigit: 0.5, rarePair: 1 };

function surpriseWithin(word: string): number {
  if (word < "A") return DATE.test(word) ? 0 : SURPRISE.nextDigit * (word.length - 1);
  let rarePairs = 0;
  for (let at = 0; at + 2 <= word.length; at++) if (!IS_COMMON[pairAt(word, at)]) rarePairs++;
  return SURPRISE.rarePair * rarePairs;
}

/** Random text scores about 0.6 a character, and a name about 0.15. A short run must be further from a name. */
function isRandom(run: string): boolean {
  const words = run.match(WORDS) ?? [];
  const surprise = words.reduce((sum, word) => sum + surpriseWithin(word), SURPRISE.newWord * (words.length - 1));
  return /[A-Za-z]/.test(run) && surprise >= 0.2 * run.length + 1.5;
}

let latest = { value: "", isGenerated: false };

/** Made by a machine, unlike `user-profile`, `production-eu1` or `utf8Decoder`. It is asked of one value several times over. */
export function looksGenerated(given: string): boolean {
  const value = given.slice(0, SAMPLE_LENGTH);
  if (value !== latest.value) latest = { value, isGenerated: value.match(RUNS)?.some(isRandom) ?? false };
  return latest.isGenerated;
}
