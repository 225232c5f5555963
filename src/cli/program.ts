// The whole command line, but for a proxy's and a hook's.
import { Command } from "commander";
import { InputError } from "../base/errors.ts";
import { packageVersion } from "../base/own-files.ts";
import { setUpPrinting } from "./io.ts";
import { addGovernFlags, addRecordFlags } from "./proxy-flags.ts";
import { addAgentCommands } from "./usage/agents.ts";
import { addFileCommands } from "./usage/files.ts";
import { addPolicyCommands } from "./usage/policy.ts";
import { addReadingCommands } from "./usage/reading.ts";
import { addTestingCommands } from "./usage/testing.ts";

const EXAMPLES = `
Examples:
  acp-fx record -- fx acp                    record a session
  acp-fx replay --policy rules.json          try rules on what was recorded
  acp-fx --policy rules.json -- fx acp       govern live, without recording
  acp-fx -- fx acp                           govern by the gateway
  acp-fx doctor --policy rules.json          see which rules hold for the agents here

Exit codes: 0 fine, 1 a check failed, 2 bad usage or bad input. A proxy exits with its agent's code.`;

/** They print frames, or a policy to be saved. Each masks what it safely can by itself. */
const PRINTS_EXACTLY = ["acp-fx fake", "acp-fx export", "policy import", "policy suggest"];

/** Whatever parses as a proxy's command line has been started before this runs, so here that is only ever a mistake. */
export async function runProgram(args: string[]): Promise<void> {
  const program = new Command("acp-fx")
    .description("Record an agent's sessions, test permission rules on them, and enforce the rules live.")
    .usage("<command> [options]\n       acp-fx [options] -- <agent...>")
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    // The error is thrown too, and said where it is caught.
    .configureOutput({ outputError() {} })
    .addHelpText("after", EXAMPLES);
  addGovernFlags(program);
  addRecordFlags(
    program
      .command("record")
      .description("tap a session into a file; with --policy or --gateway, govern it too")
      .usage("[options] -- <agent...>"),
  )
    .allowExcessArguments()
    .action(() => {
      throw new InputError("put the agent's command after --, as in `acp-fx record -- fx acp`.");
    });
  addTestingCommands(program);
  const policy = program
    .command("policy")
    .description("write and keep a policy: init, import, lint, suggest, remember, revoke");
  addPolicyCommands(policy);
  addAgentCommands(program);
  addReadingCommands(program);
  addFileCommands(program);
  // Flags before a command would be taken for the proxy's, and dropped.
  program.hook("preSubcommand", (_, command) => {
    if (args[0]?.startsWith("-"))
      throw new InputError(`put the options after the command, as in \`acp-fx ${command.name()} ${args[0]} …\`.`);
  });
  program.hook("preAction", (_, command) =>
    setUpPrinting({
      ...command.opts(),
      isExact: PRINTS_EXACTLY.includes(`${command.parent?.name()} ${command.name()}`),
    }),
  );
  const isIn = (parent: Command): boolean => parent.commands.some((command) => command.name() === args[0]);
  if (isIn(policy) && !isIn(program))
    throw new InputError(`unknown command '${args[0]}'. Did you mean \`acp-fx policy ${args[0]}\`?`);
  await program.parseAsync(args, { from: "user" });
}
