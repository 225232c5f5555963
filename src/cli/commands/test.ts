import { existsSync } from "node:fs";
import { InputError } from "../../base/errors.ts";
import { expandFolders } from "../../base/folders.ts";
import { jsonPieces } from "../../report/json.ts";
import { testJunit } from "../../report/junit.ts";
import { type TestReport, testMarkdown, testText } from "../../report/test.ts";
import { createCoverageMeter } from "../../scenario/coverage.ts";
import { writeDrafts } from "../../scenario/draft.ts";
import { SCENARIO_ENDING } from "../../scenario/parse.ts";
import { runScenario, type ScenarioRun } from "../../scenario/run.ts";
import { finish } from "../inputs.ts";
import { EXIT, printEach, say } from "../io.ts";
import { collectSooner, keepHeapSmall } from "../memory.ts";

interface Flags {
  update?: boolean;
  coverage?: boolean;
  minCoverage?: number;
  draft?: boolean;
  shard?: string;
  format: keyof typeof FORMATS;
}

const DEFAULT_FOLDER = "scenarios";
const FORMATS = {
  text: (report: TestReport) => [testText(report)],
  json: jsonPieces,
  markdown: (report: TestReport) => [testMarkdown(report)],
  junit: testJunit,
};

function takeShard(files: string[], { shard, minCoverage, draft }: Flags): string[] {
  if (shard === undefined) return files;
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(shard) ? shard.split("/").map(Number) : [];
  if (index < 1 || index > total)
    throw new InputError(`--shard "${shard}" is not a shard. Give I/N, with I from 1 to N, such as 1/4.`);
  if ((minCoverage !== undefined || draft) && total > 1)
    throw new InputError(
      `${draft ? "--draft" : "--min-coverage"} needs every scenario, and --shard runs only some. Check coverage in a job of its own.`,
    );
  const taken = files.filter((_, position) => position % total === index - 1);
  if (taken.length === 0 && files.length > 0) say(`shard ${shard} has no scenario: there are only ${files.length}.`);
  return taken;
}

export async function test(paths: string[], flags: Flags): Promise<number> {
  collectSooner(10);
  keepHeapSmall();
  const given = paths.length > 0 ? paths : [DEFAULT_FOLDER].filter((folder) => existsSync(folder));
  const files = [...new Set(expandFolders(given, (file) => SCENARIO_ENDING.test(file)))].sort();
  const meter = flags.coverage || flags.draft || flags.minCoverage !== undefined ? createCoverageMeter() : undefined;
  const runs: ScenarioRun[] = [];
  for (const file of takeShard(files, flags)) runs.push(await runScenario(file, flags.update ?? false, meter));

  const scenarios = runs.map(({ result }) => result);
  const coverage = meter?.total();
  const drafts = meter && flags.draft ? writeDrafts(runs, meter) : undefined;
  const failures = [
    files.length > 0
      ? []
      : `No *.scenario.json file in ${paths.join(", ") || `${DEFAULT_FOLDER}/`}, so nothing was tested. Name the folder that holds them, or write a first one with \`acp-fx policy init\`.`,
    coverage && coverage.percent < (flags.minCoverage ?? 0)
      ? `Coverage is ${coverage.percent}%, under the minimum of ${flags.minCoverage}%. Add a call for each rule that no test covers: --draft writes them.`
      : [],
  ].flat();
  const checks = scenarios.flatMap((scenario) => scenario.checks);
  const passed = checks.filter((check) => check.passed).length;
  const failed = checks.length - passed + failures.length + scenarios.flatMap((scenario) => scenario.failures).length;
  const report: TestReport = {
    passed: failed === 0,
    summary: { passed, failed },
    failures,
    scenarios,
    coverage,
    drafts,
  };
  await printEach(FORMATS[flags.format](report), (piece) => piece);
  return finish(
    scenarios.flatMap(({ problems }) => problems),
    report.passed ? EXIT.ok : EXIT.failed,
  );
}
