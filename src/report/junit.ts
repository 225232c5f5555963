import { printable } from "../base/text.ts";
import type { Assertion } from "../scenario/result.ts";
import type { TestReport } from "./test.ts";

interface Case {
  name: string;
  failure?: string;
}

const escapeXml = (text: string): string =>
  printable(text).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

function toCase({ source, call, expected, verdict, reason, passed }: Assertion): Case {
  return {
    name: `${source}: ${call}`,
    failure: passed ? undefined : `expected ${expected ?? "no such call"}, got ${verdict ?? "no such call"}: ${reason}`,
  };
}

interface Suite {
  name: string;
  /** Its failures as a whole. */
  failures: Case[];
  checks: Assertion[];
  notes: string[];
}

function counts(suites: readonly Suite[]): string {
  const sum = (amount: (suite: Suite) => number): number =>
    suites.reduce((total, suite) => total + suite.failures.length + amount(suite), 0);
  const failed = sum(({ checks }) => checks.filter(({ passed }) => !passed).length);
  return `tests="${sum(({ checks }) => checks.length)}" failures="${failed}"`;
}

function caseLine(suite: string, { name, failure }: Case): string {
  const opening = `    <testcase classname="${escapeXml(suite)}" name="${escapeXml(name)}"`;
  return failure
    ? `${opening}><failure message="${escapeXml(failure)}">${escapeXml(failure)}</failure></testcase>\n`
    : `${opening}/>\n`;
}

export function* testJunit({ scenarios, failures }: TestReport): Generator<string> {
  const asCases = (name: string, messages: string[]): Case[] => messages.map((failure) => ({ name, failure }));
  const suites: Suite[] = [
    ...scenarios.map(({ file, checks, failures: own, notes }) => ({
      name: file,
      failures: asCases("scenario", own),
      checks,
      notes,
    })),
    ...(failures.length > 0 ? [{ name: "acp-fx", failures: asCases("run", failures), checks: [], notes: [] }] : []),
  ];
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="acp-fx" ${counts(suites)}>\n`;
  for (const suite of suites) {
    const { name, notes } = suite;
    yield `  <testsuite name="${escapeXml(name)}" ${counts([suite])}>\n`;
    for (const failure of suite.failures) yield caseLine(name, failure);
    for (const check of suite.checks) yield caseLine(name, toCase(check));
    if (notes.length > 0) yield `    <system-out>${notes.map(escapeXml).join("\n")}</system-out>\n`;
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}
