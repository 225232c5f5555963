import { homedir } from "node:os";
import { fromHome } from "../../agents/rule-targets.ts";
import { importPolicy, tooManyRules } from "../../authoring/import/import.ts";
import { readerNamed, readSource } from "../../authoring/import/sources.ts";
import { count } from "../../base/text.ts";
import { readTextFile } from "../../base/text-file.ts";
import { POLICY_LIMITS, parsePolicyFile } from "../../policy/parse.ts";
import { importText, type Naming, noteText } from "../../report/policy-import.ts";
import { EXIT, masked, print, say } from "../io.ts";

export async function importRules(files: string[], flags: { from?: string; mainOnly?: boolean }): Promise<number> {
  const machine = { home: homedir(), environment: process.env, cwd: process.cwd() };
  const reader = flags.from === undefined ? undefined : readerNamed(flags.from);
  const sources = [...new Set(files)].map((file) =>
    readSource(file, readTextFile(file, POLICY_LIMITS.fileMiB).text, machine, reader),
  );
  const policy = importPolicy(sources, { home: machine.home, mainOnly: flags.mainOnly });

  const naming: Naming = { file: (path) => fromHome(path, machine.home), mask: masked };
  const text = importText(policy, naming);
  if (Buffer.byteLength(text) > POLICY_LIMITS.fileMiB * 2 ** 20) throw tooManyRules(sources);
  const { rules, warnings } = parsePolicyFile(text, "the new policy");
  await print(text);

  for (const note of policy.notes) say(noteText(note, naming));
  for (const { line, message } of warnings) say(`warning: line ${line} of the new policy: ${message}`);
  for (const { line } of rules.filter(({ pattern }) => masked(pattern) !== pattern))
    say(`warning: line ${line} of the new policy seems to hold a secret. Take it out before you share the file.`);
  const inexact = new Set(policy.notes.map(({ origin }) => origin)).size;
  const rest = inexact > 0 ? ` ${count(inexact, "setting")} could not be carried over exactly, as listed above.` : "";
  say(`made ${count(rules.length, "rule")} from ${count(sources.length, "file")}.${rest}`);
  return EXIT.ok;
}
