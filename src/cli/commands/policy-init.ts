import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { promptTopics } from "../../authoring/suggest/topics.ts";
import { InputError, withFile } from "../../base/errors.ts";
import { isFolder } from "../../base/folders.ts";
import { createFile } from "../../base/new-file.ts";
import { readPackageFile } from "../../base/own-files.ts";
import { printable } from "../../base/text.ts";
import { loadPolicyFiles } from "../../policy/load.ts";
import type { Policy } from "../../policy/rules.ts";
import { createTally } from "../../replay/overview.ts";
import { glanceText } from "../../report/overview.ts";
import { NoHistoryError } from "../history.ts";
import { EXIT, print } from "../io.ts";
import { openSources } from "../sources.ts";

const DEFAULT_NAME = "rules.json";

/** One without the other would stop a second try. */
function createBoth(files: readonly { file: string; text: string }[]): void {
  const created: string[] = [];
  try {
    for (const { file, text } of files) {
      createFile(file, text);
      created.push(file);
    }
  } catch (error) {
    for (const file of created) rmSync(file);
    throw error;
  }
}

/** What the policy makes of this repository's sessions, or of all if it has none. Nothing, where there is no history. */
async function tryOnHistory(policy: Policy, all = false): Promise<{ text: string; flags: string } | undefined> {
  const tally = createTally();
  try {
    const { replays } = openSources([], { policy, digest: promptTopics(policy) }, { history: true, all });
    for await (const replay of replays) tally.add(replay);
    return { text: glanceText(tally.overview()), flags: all ? "--history --all" : "--history" };
  } catch (error) {
    if (!(error instanceof NoHistoryError)) throw error;
    return all ? undefined : tryOnHistory(policy, true);
  }
}

/** `target` is the policy's file, or a folder for it. The scenario goes in `scenarios/` under that folder, or under this one. */
export async function init(target = ".", { strict }: { strict?: boolean }): Promise<number> {
  const starter = `assets/starter/${strict ? "strict" : "rules"}`;
  const namesFolder = isFolder(target) || !/\.jsonc?$/.test(target);
  const policy = namesFolder ? join(target, DEFAULT_NAME) : target;
  const scenario = join(
    namesFolder ? target : ".",
    "scenarios",
    `${basename(policy).replace(/\.jsonc?$/, "")}.scenario.json`,
  );
  const reference = JSON.stringify(relative(dirname(scenario), policy).replaceAll("\\", "/"));
  const files = [
    { file: policy, text: readPackageFile(`${starter}.json`) },
    {
      file: scenario,
      text: readPackageFile(`${starter}.scenario.json`).replace('"rules.json"', () => reference),
    },
  ];
  const taken = files.find(({ file }) => withFile(file, "write", () => lstatSync(file, { throwIfNoEntry: false })));
  if (taken)
    throw new InputError(
      `${taken.file}: already exists, so nothing was written. Move it, or give another name: \`acp-fx policy init other.json\`.`,
    );
  for (const { file } of files) withFile(file, "write", () => mkdirSync(dirname(file), { recursive: true }));
  createBoth(files);

  const folder = dirname(scenario) === "scenarios" ? "" : ` ${dirname(scenario)}`;
  await print(`${printable(`Wrote ${policy} and ${scenario}.`)}\n`);
  const past = await tryOnHistory(loadPolicyFiles([policy]));
  const lines = [
    ...(past ? [`  See them all: acp-fx replay ${past.flags} --policy ${policy}`] : []),
    `  Test it:      acp-fx test${folder}`,
    `  Try a line:   acp-fx explain --policy ${policy} 'git status && git push'`,
    `  Enforce it:   mkdir -p ~/agent-policy && cp ${policy} ~/agent-policy/`,
    `                acp-fx install claude --policy ~/agent-policy/${basename(policy)}`,
  ];
  await print(`${past ? `\n${past.text}\n` : ""}${lines.map(printable).join("\n")}\n`);
  return EXIT.ok;
}
