const UNPRINTABLE = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ufffe\uffff]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escapeCharacter(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line that cannot move the cursor or reorder what a person reads. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

/** As `printable`, but line breaks and tabs stay. */
export function printableLines(text: string): string {
  return text.replace(UNPRINTABLE, (found) => (found === "\n" || found === "\t" ? found : escapeCharacter(found)));
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

/** Enough backticks to hold the text in a Markdown code span. */
export function codeFence(text: string): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
}

export function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** The known name that `typed` is probably a slip for. */
export function likelyName(typed: string, known: readonly string[]): string | undefined {
  const fold = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");
  if (typed.length > 40) return undefined;
  const ranked = known.map((name) => ({ name, distance: editDistance(fold(typed), fold(name)) }));
  const [best] = ranked.sort((a, b) => a.distance - b.distance);
  return best && best.distance <= (best.name.length > 6 ? 2 : 1) ? best.name : undefined;
}

/** Insertions, deletions, substitutions and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 0; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : i + j;
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(i + j, at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped));
    }
  }
  return at(a.length, b.length);
}

/** Above zero if `a` is the newer. What follows the three numbers is ignored, and a version without them is the oldest. */
export function compareVersions(a: string, b: string): number {
  const [x = [], y = []] = [a, b].map((version) => /^v?(\d+)\.(\d+)\.(\d+)/.exec(version)?.slice(1) ?? []);
  return [0, 1, 2].map((index) => Number(x[index] ?? 0) - Number(y[index] ?? 0)).find(Boolean) ?? 0;
}
