import { DIVIDER, plain } from "../pattern/alphabet.ts";
import { markPath } from "../pattern/paths.ts";
import { atMostAsk, type Check, lazy, lookup, loosest, strictest, type TableName, worstCase } from "./check.ts";
import type { CommandPart, Context, LinePart } from "./parts.ts";
import { protectionOf } from "./path-check.ts";
import { canonicalTemplates, canonicalTexts } from "./shell/canonical.ts";
import { spaceOperators } from "./shell/operators.ts";
import { templateShape } from "./shell/spellings.ts";

const names = (table: TableName, { main }: CommandPart, word: string): Check =>
  lookup(table, plain(main.text) + DIVIDER + plain(word));

function outersOf({ outer }: CommandPart): CommandPart[] {
  return outer ? [outer, ...outersOf(outer)] : [];
}

const vouches = (outer: CommandPart, { main }: CommandPart): Check =>
  names("bash inner programs", outer, main.words[0]?.text ?? "");

/** Where the rule that allows an outer command names this one's program, only explicit rules have a say. */
function ownCheck(part: CommandPart): Check[] {
  const text = plain(part.main.text);
  if (part.explicitOnly) return [lookup("bash explicit", text)];
  if (!part.outer) return [lookup("bash", text)];
  const vouchers = outersOf(part).map((outer) => vouches(outer, part));
  return [loosest([lookup("bash", text), ...vouchers]), lookup("bash explicit", text)];
}

function spellingChecks({ main, others }: CommandPart): Check[] {
  const texts = new Set(others.map(({ text }) => text).filter((text) => text !== main.text));
  const spellings = [...new Map([main, ...others].map((spelling) => [spelling.text, spelling])).values()];
  return [
    ...[...texts].map((text) => lookup("bash explicit", plain(text), `read as \`${text}\`, `)),
    lazy("bash options", () =>
      spellings
        .flatMap(canonicalTexts)
        .map((text) => lookup("bash options", text, "with its options in another order, ")),
    ),
  ];
}

function computedCheck({ main, others }: CommandPart): Check[] {
  const spellings = [main, ...others].filter(({ prefix, words }) =>
    [...prefix, ...words].some((word) => word.computed),
  );
  if (spellings.length === 0) return [];
  const templates = spellings.flatMap(({ prefix, words }) => templateShape([...prefix, ...words]));
  const worst = strictest([
    worstCase("bash explicit", [...new Set(templates)]),
    worstCase("bash options", [...new Set(spellings.flatMap(canonicalTemplates))]),
  ]);
  return [atMostAsk(worst, (rule) => `a computed argument could make it match ${rule}; write the value out`)];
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

function argumentChecks({ paths, effect }: CommandPart, context: Context): Check[] {
  const tables: TableName[] = effect === "read" ? ["read arguments"] : ["read arguments", "edit arguments"];
  return paths.flatMap((location) => [
    ...tables.map((table) =>
      atMostAsk(
        lazy(table, () => [lookup(table, markPath(location.absolute, context))]),
        (rule) => `it names ${location.subject}, which ${rule} denies`,
      ),
    ),
    ...protectionOf(location, effect, context),
  ]);
}

export function commandChecks(part: CommandPart, context: Context): Check[] {
  return [
    ...ownCheck(part),
    ...spellingChecks(part),
    ...computedCheck(part),
    ...part.riskyOptions.map((option) => riskyOptionCheck(part, option)),
    ...argumentChecks(part, context),
  ];
}

export function lineChecks(line: LinePart): Check[] {
  return [
    lazy("bash operators", () => line.texts().map((text) => lookup("bash operators", plain(spaceOperators(text))))),
    ...(line.unparsed ? [lookup("bash", "", "it cannot be read in full, and so is ")] : []),
  ];
}
