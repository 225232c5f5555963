import { type Command, Option } from "commander";
import { VERDICTS } from "../../model/verdict.ts";
import { formatFlag, noMaskFlag, numberFrom, policyFlag, run, withHistoryFlags } from "./flags.ts";

export function addReadingCommands(program: Command): void {
  withHistoryFlags(program.command("list"))
    .description("show recordings at a glance")
    .argument("[recording...]", "recordings, transcripts, or folders (default: where `record` puts them)")
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/list.ts")).list));
  program
    .command("show")
    .description("read a session as a conversation, as raw frames or as a page")
    .argument("<recording>", "a session file")
    .addOption(policyFlag("add each call's verdict and rule"))
    .option("--html <file>", "write one self-contained page")
    .option("--full", "do not shorten output and diffs")
    .option("--frames", "print raw frames; each filter below implies it")
    .addOption(
      new Option("--from <side>", "only frames from this side").choices(["client", "agent", "proxy", "stderr", "hook"]),
    )
    .option("--method <text>", "only frames whose method holds this text")
    .option("--grep <text>", "only frames that hold this text")
    .addOption(formatFlag())
    .addOption(noMaskFlag())
    .action(run(async () => (await import("../commands/show.ts")).show));
  program
    .command("audit")
    .description("filter and sum up audit logs")
    .argument("[logs...]", "files or folders (default: the one that governing writes)")
    .option("--audit <file>", "the same, as the proxy takes it")
    .option("--since <time>", "an age such as 7d, or a UTC date or time")
    .option("--until <time>", "likewise")
    .addOption(new Option("--verdict <verdict>", "only decisions with this verdict").choices(VERDICTS))
    .option("--session <id>", "only this session; the start of its id is enough")
    .option("--summary", "print only the totals")
    .option("--top", "show the calls that ask most, and the verdicts that people overruled")
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/audit.ts")).audit));
  program
    .command("fake")
    .description("be the recorded agent, on stdio, for a real client")
    .argument("<recording>", "a session file")
    .option("--speed <n>", "1 is the recorded pace (default: no pauses)", numberFrom(0.01, 1e6))
    .option("--editor-requests", "also send the recorded fs/* and terminal/* requests, which an editor carries out")
    .action(run(async () => (await import("../commands/fake.ts")).fake));
}
