import { printable } from "../base/text.ts";
import type { Assertion } from "../scenario/run.ts";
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

const counts = (cases: readonly Case[]): string =>
  `tests="${cases.length}" failures="${cases.filter(({ failure }) => failure).length}"`;

function suiteLines(suite: string, cases: readonly Case[], notes: readonly string[]): string[] {
  const lines = cases.map(({ name, failure }) => {
    const opening = `    <testcase classname="${escapeXml(suite)}" name="${escapeXml(name)}"`;
    return failure
      ? `${opening}><failure message="${escapeXml(failure)}">${escapeXml(failure)}</failure></testcase>`
      : `${opening}/>`;
  });
  const output = notes.length > 0 ? [`    <system-out>${notes.map(escapeXml).join("\n")}</system-out>`] : [];
  return [`  <testsuite name="${escapeXml(suite)}" ${counts(cases)}>`, ...lines, ...output, "  </testsuite>"];
}

export function testJunit({ scenarios, failures }: TestReport): string {
  const asCases = (name: string, messages: string[]): Case[] => messages.map((failure) => ({ name, failure }));
  const suites = [
    ...scenarios.map(({ file, checks, failures: own, notes }) => ({
      name: file,
      cases: [...asCases("scenario", own), ...checks.map(toCase)],
      notes,
    })),
    ...(failures.length > 0 ? [{ name: "acp-fx", cases: asCases("run", failures), notes: [] }] : []),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="acp-fx" ${counts(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap(({ name, cases, notes }) => suiteLines(name, cases, notes)),
    "</testsuites>\n",
  ].join("\n");
}
