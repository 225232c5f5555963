import type { Command } from "commander";
import { collect } from "../proxy-flags.ts";
import { formatFlag, noMaskFlag, run } from "./flags.ts";

export function addFileCommands(program: Command): void {
  program
    .command("import")
    .description("make a recording from an agent's transcript, a capture, or an editor's log")
    .argument("<file>", "the transcript or log; its format is told by its content")
    .requiredOption("-o, --output <file>", "the new recording")
    .option("--workspace <dir>", "where paths resolve (default: the session's cwd)")
    .option("--home <dir>", "what ~ means (default: guessed from the workspace)")
    .option("--governed", "it is an editor's log of an agent that acp-fx governed")
    .addOption(noMaskFlag())
    .action(run(async () => (await import("../commands/import.ts")).importCommand));
  program
    .command("export")
    .description("print a recording's frames as JSON lines")
    .argument("<recording>", "a session file")
    .option("-o, --output <file>", "a new file, which is written whole or not at all (default: stdout)")
    .option("--with-proxy", "include the frames that the proxy itself sent")
    .action(run(async () => (await import("../commands/export.ts")).exportCommand));
  program
    .command("mask")
    .description("copy a recording with its secrets masked")
    .argument("<recording>", "a session file")
    .requiredOption("-o, --output <file>", "the new recording")
    .option("--pattern <regex>", "also mask this, or its first group; repeatable", collect)
    .option("--calls-only", "drop prompts, file contents and output; keep what calls are judged by")
    .action(run(async () => (await import("../commands/mask.ts")).mask));
  program
    .command("prune")
    .description("remove old recordings")
    .argument("[recording...]", "files or folders (default: where `record` puts them)")
    .requiredOption("--older-than <age>", "time since the last write: 12h, 30d, 8w…")
    .option("--dry-run", "only list them")
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/prune.ts")).prune));
}
