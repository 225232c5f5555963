import { type Command, Option } from "commander";
import { collect } from "../proxy-flags.ts";
import { failOnFlag, formatFlag, noMaskFlag, numberFrom, policyFlag, run, withHistoryFlags } from "./flags.ts";

export function addTestingCommands(program: Command): void {
  withHistoryFlags(program.command("replay"))
    .description("judge every recorded call by a policy; nothing is run")
    .argument("[recording...]", "recordings, transcripts, audit logs, or folders (default: where `record` puts them)")
    .addOption(policyFlag())
    .option("--gateway", "also send the requests to the gateway")
    .option("--unattended", "count `ask` as rejected")
    .option("--summary", "sum the calls up, as it does for --history or over 500 calls")
    .addOption(new Option("--full", "list every call").conflicts("summary"))
    .addOption(failOnFlag())
    .addOption(formatFlag("markdown"))
    .addOption(noMaskFlag())
    .action(run(async () => (await import("../commands/replay.ts")).replay));
  program
    .command("test")
    .description("check scenarios' verdicts: the CI gate")
    .argument("[scenario...]", "files, or folders of *.scenario.json (default: scenarios/)")
    .option("--update", "accept the recordings' new verdicts; an `expect` is never changed")
    .option("--coverage", "show which rules could be deleted or flipped unnoticed")
    .option("--min-coverage <percent>", "fail under this coverage", numberFrom(0, 100))
    .option("--draft", "with the coverage, write a case for each uncovered rule to NAME.draft.json")
    .option("--shard <i/n>", "run the i-th of n shares of the scenarios")
    .addOption(formatFlag("markdown", "junit"))
    .action(run(async () => (await import("../commands/test.ts")).test));
  withHistoryFlags(program.command("diff"))
    .description("show what a policy change loosens, or prove that it loosens nothing")
    .argument("<old>", "a policy file or a pipe")
    .argument("<new>", "a policy file or a pipe")
    .argument("[recording...]", "recordings, transcripts or audit logs: also list their calls' changed verdicts")
    .option("--base <file>", "layer both files over this one; repeatable", collect)
    .addOption(failOnFlag())
    .option("--sandbox", "with --fail-on, also fail if the sandbox gets wider")
    .option("--workspace <dir>", "where paths resolve (default: here)")
    .option("--home <dir>", "what ~ means (default: your home folder)")
    .addOption(formatFlag("markdown"))
    .addOption(noMaskFlag())
    .action(run(async () => (await import("../commands/diff.ts")).diff));
  program
    .command("explain")
    .description("show a command's or a path's parts, and the rule behind each")
    .argument("<subject>", "a quoted shell line, a path, a URL, or `from -> to`")
    .addOption(policyFlag().makeOptionMandatory())
    .option("--as <category>", "what the subject is: edit, read, web_fetch…", "bash")
    .option("--cwd <dir>", "where the command runs (default: the workspace)")
    .option("--workspace <dir>", "where paths resolve (default: here)")
    .option("--home <dir>", "what ~ means (default: your home folder)")
    .addOption(formatFlag())
    .addOption(noMaskFlag())
    .action(run(async () => (await import("../commands/explain.ts")).explain));
}
