import { flatMap } from "../base/flat-map.ts";
import { shorten } from "../base/text.ts";
import { namesOf } from "../model/classes.ts";
import { DIVIDER, plain } from "../pattern/alphabet.ts";
import { everyReading, readInvocation } from "../programs/_invocation.ts";
import type { Invocation } from "../programs/_record.ts";
import { canonicalTemplates, canonicalTexts } from "./canonical.ts";
import {
  atMostAsk,
  type Check,
  type Lookup,
  lazy,
  lookup,
  loosest,
  strictest,
  type TableChoice,
  type TableName,
  worstCase,
} from "./check.ts";
import type { Site } from "./context.ts";
import type { CommandPart, LinePart, Spelling } from "./parts.ts";
import { spaceOperators } from "./shell/operators.ts";
import { sealedText, templateShape } from "./shell/spellings.ts";
import { argumentChecks } from "./tool-arguments.ts";

const tableFor = ({ classes }: Pick<CommandPart, "classes">, name: TableName): TableChoice => ({
  name,
  classes: namesOf(classes),
});

const ask = (table: TableChoice, text: string, readAs?: string): Lookup => ({ type: "lookup", table, text, readAs });

export const ownLookup = (part: CommandPart): Lookup => ask(tableFor(part, "bash"), sealedText(part.main));

const names = (table: TableName, { main }: CommandPart, word: string): Check =>
  lookup(table, sealedText(main) + DIVIDER + plain(word));

function outersOf({ outer }: CommandPart): CommandPart[] {
  return outer ? [outer, ...outersOf(outer)] : [];
}

const vouches = (outer: CommandPart, { main }: CommandPart): Check =>
  names("bash inner programs", outer, main.words[0]?.text ?? "");

function equivalentCheck({ equivalent, classes }: CommandPart): Check[] {
  const lookups = equivalent?.map((spelling, index) => {
    const isChangeOfDirectory = index < equivalent.length - 1;
    return ask(
      tableFor({ classes: isChangeOfDirectory ? { "@readonly": "" } : classes }, "bash"),
      sealedText(spelling),
      `read as \`${spelling.text}\`, `,
    );
  });
  return lookups ? [strictest(lookups.reverse())] : [];
}

/** An allow of its equivalent will do, or of an outer command that names its program. An explicit rule on it still wins. */
function ownChecks(part: CommandPart): Check[] {
  const explicit = ask(tableFor(part, "bash explicit"), plain(part.main.text));
  if (part.explicitOnly || part.isInRunner) return [explicit];
  const own = ownLookup(part);
  const written = part.written ? [ask(tableFor(part, "bash"), sealedText(part.written))] : [];
  const others = [...equivalentCheck(part), ...written, ...outersOf(part).map((outer) => vouches(outer, part))];
  if (others.length === 0 && own.text === explicit.text) return [own];
  // An exception to a class holds for the command's equivalents, as an allow does. An outer command makes none.
  const equivalents = [part.written, part.equivalent?.at(-1)].flatMap((one) =>
    one ? ask(explicit.table, plain(one.text)) : [],
  );
  return [
    loosest([own, ...others]),
    ask(tableFor(part, "bash patterns"), explicit.text),
    loosest([explicit, ...equivalents]),
  ];
}

const isComputed = ({ prefix, words }: Spelling): boolean =>
  prefix.some((word) => word.computed) || words.some((word) => word.computed);
const readingsOf = ({ words, readings }: Spelling): Invocation[] =>
  readings ?? everyReading((guess) => readInvocation(words, guess));

function distinct(spellings: Spelling[]): Spelling[] {
  const seen = new Set<string>();
  return spellings.filter(({ text }) => !seen.has(text) && seen.add(text));
}

function spellingChecks(part: CommandPart): Check[] {
  const spellings = distinct([part.main, ...part.others]);
  const [explicit, canonical] = [tableFor(part, "bash patterns"), tableFor(part, "bash spellings")];
  const checks = [
    ...spellings.slice(1).map(({ text }) => ask(explicit, plain(text), `read as \`${text}\`, `)),
    lazy(canonical, () =>
      flatMap(spellings, (spelling) => canonicalTexts(spelling, readingsOf(spelling))).map((text) =>
        ask(canonical, text, "spelled another way, "),
      ),
    ),
  ];
  const computed = spellings.filter(isComputed);
  if (computed.length === 0) return checks;
  const worst = strictest([
    worstCase(explicit, () => flatMap(computed, ({ prefix, words }) => templateShape([...prefix, ...words]))),
    worstCase(canonical, () => [
      ...new Set(flatMap(computed, (spelling) => canonicalTemplates(spelling, readingsOf(spelling)))),
    ]),
  ]);
  return [
    ...checks,
    atMostAsk(worst, (rule) => `a computed argument could make it match ${rule}; write the value out`),
  ];
}

function riskyOptionCheck(part: CommandPart, option: string): Check {
  const byOuter = outersOf(part).map((outer) =>
    strictest([names("bash risky options", outer, option), vouches(outer, part)]),
  );
  return atMostAsk(
    loosest([names("bash risky options", part, option), ...byOuter]),
    () => `${option} can do far more than the command suggests; only a rule that names it allows it`,
  );
}

function mentionCheck(part: CommandPart): Check {
  const [written, canonical] = [tableFor(part, "bash explicit denies"), tableFor(part, "bash denied spellings")];
  const lookups = distinct([part.main, ...part.others]).flatMap((spelling) => [
    ask(written, plain(spelling.text)),
    ...canonicalTexts(spelling, readingsOf(spelling)).map((text) => ask(canonical, text)),
  ]);
  return atMostAsk(strictest(lookups), (rule) => `it may run \`${shorten(part.subject, 60)}\`, which ${rule} denies`);
}

export function commandChecks(part: CommandPart, site: Site): Check[] {
  const { mentioned } = part;
  return [
    ...ownChecks(part),
    ...spellingChecks(part),
    ...(part.isInRunner ? [] : part.riskyOptions).map((option) => riskyOptionCheck(part, option)),
    ...(mentioned ? [lazy({ name: "bash explicit denies" }, () => mentioned().map(mentionCheck))] : []),
    ...(part.paths.length > 0 ? argumentChecks({ paths: part.paths, hosts: [] }, site) : []),
  ];
}

export function lineChecks(line: LinePart): Check[] {
  return [
    lazy({ name: "bash operators" }, () =>
      line.texts().map((text) => lookup("bash operators", plain(spaceOperators(text)))),
    ),
    ...(line.unparsed ? [lookup("bash", "", "it cannot be read in full, and so is ")] : []),
  ];
}
