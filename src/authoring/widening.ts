// How far `suggest` may go beyond the very calls that a person answered.
import { posix } from "node:path";
import { callFromSubject } from "../calls/written.ts";
import type { Place } from "../model/place.ts";
import type { CommandPart } from "../plan/parts.ts";
import { planCall } from "../plan/plan.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { isExplicit, type Policy, READ_ONLY, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import { examplesThatLook } from "../programs/_catalogue.ts";
import { currentRecord, readInvocation } from "../programs/_invocation.ts";

/** With these, the words that follow are what matters. */
export const NEVER_WIDENED =
  /^(push|publish|reset|clean|checkout|restore|config|delete|rm|apply|install|uninstall|add|run|exec|api|destroy)$/;
/** Without these, `@readonly` would show what nobody was asked about. */
const GUARDS = { "/*": "/etc/secret", "*.env": ".env", "**/.env.*": ".env.local" };

export const onlyLooks = ({ part }: JudgedPart): boolean =>
  part?.source?.type === "command" && part.source.does === undefined;

/** A whole subcommand, such as `docker compose ps`: one that has none beneath it, and that runs no other command. */
function subcommandOf({ main: { prefix, words }, does }: CommandPart): string | undefined {
  const invocation = readInvocation(words);
  const { subcommands, runs, examples } = currentRecord(invocation);
  const names = words.slice(0, invocation.records.length).map(({ text }) => text);
  const isWhole =
    names.length > 1 &&
    !subcommands &&
    !runs &&
    prefix.length === 0 &&
    names.every((name) => /^[a-z][\w-]*$/.test(name));
  // That a person let it list branches says nothing about deleting them.
  const couldDoMore = does === undefined && !currentRecord(invocation).looks && examples?.acting !== undefined;
  const isRisky = NEVER_WIDENED.test(invocation.names.at(-1) ?? "") && invocation.names.join(" ") !== "git add";
  return isWhole && !couldDoMore && !isRisky ? names.join(" ") : undefined;
}

/** The wider pattern that would stand for this part and others like it. */
export function familyOf({ part, subject }: Pick<JudgedPart, "part" | "subject">): string | undefined {
  const source = part?.source;
  if (source?.type === "path")
    return subject.startsWith("/") || posix.dirname(subject) === "." ? undefined : `${posix.dirname(subject)}/*`;
  const subcommand = source?.type === "command" ? subcommandOf(source) : undefined;
  return subcommand && `${subcommand} *`;
}

const draft = (key: string, pattern: string, verdict: Rule["verdict"]): Rule => ({
  key,
  pattern,
  verdict,
  file: "suggested",
  line: 0,
});

/** The `read` rules that `@readonly` needs beside it. Nothing, if it would lift one of the base's own asks. */
export function guardsForReadOnly(base: Policy, place: Place): Rule[] | undefined {
  const policy = {
    layers: [...base.layers, { file: "suggested", rules: [draft("bash", READ_ONLY, "allow")], warnings: [] }],
  };
  const isAllowed = (line: string): boolean =>
    judge(policy, planCall(callFromSubject("bash", line), place)).verdict === "allow";
  const asks = rulesInForce(base, place, "bash").filter((rule) => rule.verdict === "ask" && isExplicit(rule));
  const couldBeLifted = ({ pattern }: Rule): boolean => {
    const start = pattern.replace(/ ?[*?].*/s, "");
    const examples = [
      start,
      pattern.replace(/[*?]/g, "x"),
      ...examplesThatLook(start).filter((line) => line.startsWith(start)),
    ];
    return pattern === READ_ONLY || examples.some(isAllowed);
  };
  if (asks.some(couldBeLifted)) return undefined;
  return Object.entries(GUARDS).flatMap(([pattern, path]) =>
    isAllowed(`cat ${path}`) ? draft("read", pattern, "ask") : [],
  );
}
