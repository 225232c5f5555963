import { words } from "../base/text.ts";
import { couldMatch, matches } from "../pattern/pattern.ts";
import type { CommandPart, Context, Spelling } from "../plan/parts.ts";
import { namesOptions, withOptionsMoved } from "../plan/shell/moved-options.ts";
import { templatesOf } from "../plan/shell/spellings.ts";
import { atLeastAsk, byLastMatch, byRule, type Finding, strictest } from "./finding.ts";
import { changesProtectedPath } from "./judge-path.ts";
import { type Entry, explicitMatch, type Lane, lastMatch, type Rulebook, rulesThatCouldTighten } from "./rulebook.ts";
import { citeRule, isExplicit, type Rule } from "./rules.ts";

export const BASH = { category: "bash", kind: "execute" };

/** Whether a rule spells out `word` after its first word, as in `sudo systemctl *` or `git --exec-path=/opt *`. */
export function ruleNames(rule: Rule, word: string): boolean {
  return words(rule.pattern).some(
    (written, index) => index > 0 && (written === word || written.startsWith(`${word}=`)),
  );
}

/** The rule that allows an enclosing command and names this one's program, as `sudo systemctl status *` does. */
function vouchingRule(lane: Lane, part: CommandPart): Rule | undefined {
  const program = part.main.words[0]?.text ?? "";
  for (let outer = part.outer; outer; outer = outer.outer) {
    const rule = lastMatch(lane, outer.main.text);
    if (rule?.verdict === "allow" && ruleNames(rule, program)) return rule;
  }
  return undefined;
}

const entriesWithOptions = new WeakMap<Lane, Entry[]>();

function movedSpellings(lane: Lane, spellings: Spelling[]): Spelling[] {
  const entries =
    entriesWithOptions.get(lane) ??
    lane.entries.filter(({ rule, pattern }) => rule.verdict !== "allow" && namesOptions(pattern));
  entriesWithOptions.set(lane, entries);
  return entries.flatMap(({ pattern }) =>
    spellings.flatMap((spelling) => withOptionsMoved(spelling, pattern)).filter(({ text }) => matches(pattern, text)),
  );
}

/** Every spelling that is tried besides the part's own. */
export function otherSpellings(lane: Lane, part: CommandPart): string[] {
  const all = [...part.others, ...movedSpellings(lane, [part.main, ...part.others])];
  return [...new Set(all.map(({ text }) => text))].filter((text) => text !== part.main.text);
}

function judgeComputedText(lane: Lane, part: CommandPart): Finding | undefined {
  const spellings = [part.main, ...part.others].filter(({ prefix, words }) =>
    [...prefix, ...words].some((word) => word.computed),
  );
  if (spellings.length === 0) return undefined;
  const threat = rulesThatCouldTighten(lane, part.main.text).find(({ pattern }) =>
    spellings
      .flatMap((spelling) => [spelling, ...withOptionsMoved(spelling, pattern, true)])
      .flatMap(templatesOf)
      .some((template) => couldMatch(pattern, template)),
  );
  return (
    threat &&
    atLeastAsk(`a computed argument could make it match ${citeRule(threat.rule)}; write the value out`, threat.rule)
  );
}

function judgeArguments(book: Rulebook, part: CommandPart, context: Context): Finding | undefined {
  if (part.paths.length === 0) return undefined;
  const lanes = [book.lane({ category: "read" })];
  if (part.effect !== "read") lanes.push(book.lane({ category: "edit", tool: "write_file" }));
  for (const location of part.paths) {
    const denial = lanes.map((lane) => explicitMatch(lane, location.subject)).find((rule) => rule?.verdict === "deny");
    if (denial) return atLeastAsk(`it names ${location.subject}, which ${citeRule(denial)} denies`, denial);
    const change = changesProtectedPath(location, part.effect, context);
    if (change) return change;
  }
  return undefined;
}

function judgeOwnSpelling(lane: Lane, part: CommandPart): Finding | undefined {
  const rule = lastMatch(lane, part.main.text);
  if (rule && isExplicit(rule)) return byRule(rule);
  if (part.explicitOnly) return undefined;
  const voucher = vouchingRule(lane, part);
  return voucher ? byRule(voucher) : byLastMatch(rule, "bash");
}

/** Nothing, if the command is free and no explicit rule has a say. */
export function judgeCommand(book: Rulebook, part: CommandPart, context: Context): Finding | undefined {
  const lane = book.lane(BASH);
  const own = judgeOwnSpelling(lane, part);
  const respelled = otherSpellings(lane, part).map((text) => {
    const rule = explicitMatch(lane, text);
    return rule && rule.verdict !== "allow" ? byRule(rule, `read as \`${text}\`, `) : undefined;
  });
  const ruled = strictest([own, ...respelled]);
  if (ruled?.verdict === "deny") return ruled;

  const unnamed = part.riskyOptions.find(
    (option) => ![own?.rule, vouchingRule(lane, part)].some((rule) => rule && ruleNames(rule, option)),
  );
  return strictest([
    ruled,
    judgeComputedText(lane, part),
    unnamed === undefined
      ? undefined
      : atLeastAsk(`${unnamed} can do far more than the command suggests; only a rule that names it allows it`),
    judgeArguments(book, part, context),
  ]);
}
