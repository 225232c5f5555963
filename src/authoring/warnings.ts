// Rules that work, and allow more or less than their author probably meant.

import { planCall } from "../agents/planning.ts";
import { words } from "../base/text.ts";
import { callFromSubject } from "../calls/written.ts";
import { categoryNamed } from "../model/categories.ts";
import type { Place } from "../model/place.ts";
import { hasWildcard } from "../pattern/pattern.ts";
import { SHELLS, SOURCING } from "../plan/shell/names.ts";
import { judge } from "../policy/judge.ts";
import { isExplicit, nameRule, type Policy, RESERVED_KEYS, type Rule, rulesOf } from "../policy/rules.ts";
import { reaching } from "../policy/selection.ts";
import { lookUpRow } from "../policy/table.ts";
import { compileTables } from "../policy/tables.ts";
import { everyRecord, recordOf } from "../programs/_catalogue.ts";
import { readInvocation } from "../programs/_invocation.ts";
import type { ProgramRecord } from "../programs/_record.ts";
import { literalWord } from "../programs/_words.ts";

export interface RuleWarning {
  code: "runs-anything" | "never-matches" | "middle-star" | "unguarded-reads" | "cancels-allows";
  rule: Rule;
  message: string;
}

/** Interpreters, which run whatever code follows. The runners come from their records. */
const INTERPRETERS =
  `node,node -e,node -p,node --eval,deno,deno run,deno eval,bun,bun -e,tsx,ts-node,python,python -c,python -m,python3,
  python3 -c,python3 -m,ruby,ruby -e,perl,perl -e,php,php -r,lua,pwsh,osascript,fish,awk,go run,npx -y`.split(/,\s*/);
const SECRETS_OUTSIDE = ["~/.kube/config", "~/.ssh/id_ed25519", "~/.aws/credentials", "/etc/ssl/private/server.crt"];

const readsCode = (command: string): boolean =>
  SHELLS.has(command) || recordOf(command)?.record.interprets !== undefined;

/** Whether it is a runner whose operands are its command, or that takes that to another machine. */
function takesAnyCommand(names: string[], { runs, subcommands, inspect }: ProgramRecord): boolean {
  if (runs?.as !== "runner" || subcommands) return false;
  if (!inspect || runs.elsewhere || runs.joins || runs.takesPackage) return true;
  return ["x x", "-- x", "--command x"].some((tail) => {
    const { commands = [], scripts = [] } = inspect(readInvocation([...names, ...words(tail)].map(literalWord)));
    return commands.length + scripts.length > 0;
  });
}

/** The commands after which any code can follow. */
export const runsAnything = (): string[] => [
  ...SHELLS,
  ...SOURCING,
  ...INTERPRETERS,
  ...everyRecord().flatMap(({ names, record }) =>
    record.interprets || takesAnyCommand(names, record) ? names.join(" ") : [],
  ),
];

const isAllowedBy = (rule: Rule, line: string, policy: Policy, place: Place): boolean => {
  const { verdict, parts } = judge(policy, planCall(callFromSubject("bash", line), place));
  return verdict === "allow" && parts.some((part) => part.rule === rule);
};

/** A star matches several words, so the words after it need not be the subcommand that they seem to be. */
function middleStarExample(rule: Rule, policy: Policy, place: Place): string | undefined {
  const all = words(rule.pattern.replace(/^(\w+=\S* +)+/, ""));
  const star = all.findIndex(
    (word, index) => word.endsWith("*") && all.slice(index + 1).some((later) => /[^*]/.test(later)),
  );
  if (star === -1) return undefined;
  const subcommands = Object.entries(recordOf(all[0] ?? "")?.record.subcommands ?? {}).filter(
    ([, { looks }]) => !looks,
  );
  const likeliest = subcommands.sort(([, a], [, b]) => Number(b.runs?.elsewhere ?? 0) - Number(a.runs?.elsewhere ?? 0));
  const names = likeliest.map(([name]) => name.split("|")[0] ?? "").filter((name) => !all.includes(name));
  const value = all[star] === "*" && !all[star - 1]?.startsWith("-") ? "" : "x ";
  const fills = [...names.slice(0, 5).map((name) => `${value}${name} x -- x`), `${value}any other words`];
  const lines = fills.map((fill) =>
    all.map((word, index) => word.replace(/\*+$/, index === star ? fill : "x").replace(/[*?]/g, "x")).join(" "),
  );
  return lines.find((line) => isAllowedBy(rule, line, policy, place));
}

/** The earlier files' allows that a catch-all in this one ends. */
function cancelledBy(rule: Rule, earlier: readonly Rule[]): Rule[] {
  if (isExplicit(rule) || rule.verdict === "allow" || RESERVED_KEYS.has(rule.key)) return [];
  const allows = earlier.filter(({ verdict, key }) => verdict === "allow" && !RESERVED_KEYS.has(key));
  return allows.filter(
    ({ key }) =>
      rule.key === key ||
      (!hasWildcard(key) && reaching([rule], categoryNamed(key) ?? key).length > 0) ||
      rule.key === "*",
  );
}

export function* warningsAbout(policy: Policy, rules: readonly Rule[], place: Place): Generator<RuleWarning> {
  const table = compileTables(policy, place)({ name: "bash" });
  const opened = runsAnything().map((command) => ({
    command,
    // With no argument, or with a dash, a shell or an interpreter runs its input.
    rules: [`${command} \u{e000}`, ...(readsCode(command) ? [command, `${command} -`] : [])].map(
      (line) => lookUpRow(table, line).rule,
    ),
  }));
  const earlier = rulesOf({ layers: policy.layers.slice(0, -1) });
  for (const rule of rules) {
    const warning = (code: RuleWarning["code"], message: string): RuleWarning => ({
      code,
      rule,
      message: `${nameRule(rule)} ${message}`,
    });
    const [cancelled, ...more] = cancelledBy(rule, earlier);
    if (cancelled) {
      const others = more.length > 0 ? ` and ${more.length} more` : "";
      yield warning(
        "cancels-allows",
        `comes after ${nameRule(cancelled)} (${cancelled.file}:${cancelled.line})${others}, and so cancels what they allow. Remove it: what no rule matches is asked about anyway`,
      );
    }
    if (rule.verdict !== "allow") continue;
    // `npm *` is one word short of `npm exec`. That `git *` holds `git bisect run` would only be noise.
    const isNear = (line: string): boolean => words(line).length <= Math.max(2, words(rule.pattern).length);
    const command = opened.find((candidate) => candidate.rules.includes(rule) && isNear(candidate.command))?.command;
    if (command)
      yield warning(
        "runs-anything",
        `amounts to allowing anything, since \`${command} …\` runs any code. Name the script or the subcommand`,
      );
    if (categoryNamed(rule.key) !== "bash") continue;
    if (/ (&&|\|\||\||>>?) |; /.test(rule.pattern))
      yield warning(
        "never-matches",
        "holds an operator, but lines are allowed part by part. Give each command its own rule",
      );
    const example = middleStarExample(rule, policy, place);
    if (example)
      yield warning(
        "middle-star",
        `has a star in its middle, which matches any number of words, so it allows \`${example}\`. Start the pattern with the subcommand: an allow holds with harmless options before that too`,
      );
    const read =
      rule.pattern === "@readonly" &&
      SECRETS_OUTSIDE.map((path) => `cat ${path}`).find((line) => isAllowedBy(rule, line, policy, place));
    if (read)
      yield warning(
        "unguarded-reads",
        `allows \`${read}\`, since nothing guards the files outside the workspace. Add "read": {"/*": "ask"}`,
      );
  }
}
