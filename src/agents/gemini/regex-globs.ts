// A regular expression as wildcard patterns. Most have no exact equivalent, so each piece is read two ways.

export interface Globs {
  /** Together they match all that the expression does, and perhaps more. */
  wide: string[];
  /** They match nothing that it does not. */
  narrow: string[];
}

const MOST_GLOBS = 64;
const MOST_REPEATS = 20;
const LONGEST = 1000;
const ATOM =
  /^(?:\((?:\?:|\?P?<\w+>)?|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\x\{[\da-f]+\}|\\x[\da-f]{2}|\\p\{\w+\}|\\.|.)/isu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})\??/;
const UNKNOWN: Globs = { wide: ["*"], narrow: [] };
const ANY_ONE: Globs = { wide: ["?"], narrow: [] };

const exactly = (...globs: string[]): Globs => ({ wide: globs, narrow: globs });

function bounded({ wide, narrow }: Globs): Globs {
  const tidy = (globs: string[]): string[] => [...new Set(globs.map((glob) => glob.replace(/\*+/g, "*")))];
  return { wide: tidy(wide).length > MOST_GLOBS ? ["*"] : tidy(wide), narrow: tidy(narrow).slice(0, MOST_GLOBS) };
}

function followedBy(first: Globs, second: Globs): Globs {
  const product = (starts: string[], ends: string[]): string[] =>
    starts.flatMap((start) => ends.map((end) => start + end));
  // With too many, the start is worth more than the end.
  const ends = first.wide.length * second.wide.length > MOST_GLOBS ? ["*"] : second.wide;
  return bounded({ wide: product(first.wide, ends), narrow: product(first.narrow, second.narrow) });
}

const either = (a: Globs, b: Globs): Globs =>
  bounded({ wide: [...a.wide, ...b.wide], narrow: [...a.narrow, ...b.narrow] });

function characterClass(atom: string): Globs {
  const members = atom
    .slice(1, -1)
    .replaceAll("\\s", " ")
    .replace(/\\(?=[^\w\\])/g, "");
  const isPlain = !/^\^|.-.|[\\[*?]/.test(members) && members.length <= 4;
  return isPlain ? exactly(...members) : ANY_ONE;
}

function readAtom(atom: string): Globs {
  if (atom === ".") return exactly("?");
  if (atom.startsWith("[")) return characterClass(atom);
  // The words of a command are joined by one space, however they were typed.
  if (atom === "\\s") return exactly(" ");
  if (/^\\(x00|x\{0+\}|0)$/.test(atom)) return exactly("\0");
  if (/^([$^]|\\[bBAz])$/.test(atom)) return { wide: [""], narrow: [] };
  if (/^\\[QE]/.test(atom)) throw new SyntaxError();
  return /^\\[\w*?]/.test(atom) ? ANY_ONE : exactly(atom.replace(/^\\(?=.)/s, ""));
}

function repeated(atom: string, one: Globs, [, sign, from = "0", comma, to]: RegExpExecArray): Globs {
  const least = sign === "+" ? 1 : Number(from);
  if (least > MOST_REPEATS) return UNKNOWN;
  const needed = Array.from({ length: least }, () => one).reduce(followedBy, exactly(""));
  if (sign === "?") return either(needed, one);
  if (!sign && !comma) return needed;
  if (one.wide.join() === " ") return either(needed, one);
  if (atom === "." && !to) return followedBy(needed, exactly("*"));
  return followedBy(needed, { wide: ["*"], narrow: [""] });
}

/** Reads choices up to a closing bracket, and gives what follows that. */
function readChoices(source: string): { globs: Globs; rest: string } {
  let choices = exactly();
  let sequence = exactly("");
  let rest = source;
  while (rest !== "" && !rest.startsWith(")")) {
    const [atom = ""] = ATOM.exec(rest) ?? [];
    rest = rest.slice(atom.length);
    if (/^[*+?[]$/.test(atom)) throw new SyntaxError();
    if (atom === "|") {
      choices = either(choices, sequence);
      sequence = exactly("");
      continue;
    }
    const group = atom.startsWith("(") ? readChoices(rest) : undefined;
    if (group?.rest === "") throw new SyntaxError();
    rest = group?.rest.slice(1) ?? rest;
    const one = group?.globs ?? readAtom(atom);
    const quantifier = QUANTIFIER.exec(rest);
    rest = rest.slice(quantifier?.[0].length ?? 0);
    sequence = followedBy(sequence, quantifier ? repeated(atom, one, quantifier) : one);
  }
  return { globs: either(choices, sequence), rest };
}

/** What a match starts with. Flags, lookarounds and slips are not understood, and so could match anything. */
export function globsOf(expression: string): Globs {
  if (expression.length > LONGEST) return UNKNOWN;
  try {
    // A last `\b` holds at least before a space.
    const endsAtWord = /[\w)]\\b$/.test(expression);
    const { globs, rest } = readChoices(endsAtWord ? expression.slice(0, -2) : expression);
    if (rest !== "") return UNKNOWN;
    const narrow = endsAtWord
      ? globs.narrow.filter((glob) => /\w$/.test(glob)).map((glob) => `${glob} `)
      : globs.narrow;
    return { wide: globs.wide, narrow };
  } catch (error) {
    if (error instanceof SyntaxError) return UNKNOWN;
    throw error;
  }
}
