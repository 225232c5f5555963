import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { InputError, withFile } from "../../base/errors.ts";
import { isFolder } from "../../base/folders.ts";
import { createFile } from "../../base/new-file.ts";
import { readPackageFile } from "../../base/own-files.ts";
import { printable } from "../../base/text.ts";
import { EXIT, print } from "../io.ts";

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

/** `target` is the policy's file, or a folder for it. The scenario goes in `scenarios/` under that folder, or under this one. */
export async function init(target = "."): Promise<number> {
  const namesFolder = isFolder(target) || !/\.jsonc?$/.test(target);
  const policy = namesFolder ? join(target, DEFAULT_NAME) : target;
  const scenario = join(
    namesFolder ? target : ".",
    "scenarios",
    `${basename(policy).replace(/\.jsonc?$/, "")}.scenario.json`,
  );
  const reference = JSON.stringify(relative(dirname(scenario), policy).replaceAll("\\", "/"));
  const files = [
    { file: policy, text: readPackageFile("assets/starter/rules.json") },
    {
      file: scenario,
      text: readPackageFile("assets/starter/rules.scenario.json").replace('"rules.json"', () => reference),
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
  const lines = [
    `Wrote ${policy} and ${scenario}.`,
    `  Test it:    acp-fx test${folder}`,
    `  Try a line: acp-fx explain --policy ${policy} 'git status && git push'`,
  ];
  await print(`${lines.map(printable).join("\n")}\n`);
  return EXIT.ok;
}
