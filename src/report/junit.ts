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
  cases: Case[];
  notes?: string[];
}

const counts = (cases: Case[]): string =>
  `tests="${cases.length}" failures="${cases.filter(({ failure }) => failure).length}"`;

function caseLine(suite: string, { name, failure }: Case): string {
  const opening = `    <testcase classname="${escapeXml(suite)}" name="${escapeXml(name)}"`;
  return failure
    ? `${opening}><failure message="${escapeXml(failure)}">${escapeXml(failure)}</failure></testcase>`
    : `${opening}/>`;
}

function* suiteLines({ name, cases, notes = [] }: Suite): Generator<string> {
  yield `  <testsuite name="${escapeXml(name)}" ${counts(cases)}>\n`;
  for (const one of cases) yield `${caseLine(name, one)}\n`;
  if (notes.length > 0) yield `    <system-out>${notes.map(escapeXml).join("\n")}</system-out>\n`;
  yield "  </testsuite>\n";
}

export function* testJunit({ scenarios, failures }: TestReport): Generator<string> {
  const asCases = (name: string, messages: string[]): Case[] => messages.map((failure) => ({ name, failure }));
  const suites = scenarios.map(({ file, checks, failures: own, notes }): Suite => {
    return { name: file, cases: [...asCases("scenario", own), ...checks.map(toCase)], notes };
  });
  if (failures.length > 0) suites.push({ name: "acp-fx", cases: asCases("run", failures) });
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites name="acp-fx" ${counts(suites.flatMap(({ cases }) => cases))}>\n`;
  for (const suite of suites) yield* suiteLines(suite);
  yield "</testsuites>\n";
}
