// Tells from a command line which agent it starts, since most must be prepared before their handshake.

import { existsSync, realpathSync } from "node:fs";
import { findOnPath } from "../base/folders.ts";
import type { Agent, Machine } from "./agent.ts";
import type { Launch } from "./dialect.ts";
import { AGENTS } from "./registry.ts";

/** Words that stand before the program that they run. */
const RUNNER = /(^|\/)(env|node|nodejs|bun|bunx|deno|npx|pnpx|npm|pnpm|yarn|volta|nice|nohup|time|exec|dlx|run|x)$/;
const TAKES_VALUE = /^(-[uCprn]|--(unset|chdir|package|require|import|loader|prefix|cache|registry|userconfig|node))$/;

const plainName = (word: string): string =>
  word
    .replaceAll("\\", "/")
    .replace(/^npm:/, "")
    .replace(/(?<=[^/])@[^/]*$/, "")
    .replace(/\.(exe|cmd|[cm]?js)$/i, "");

/** The program or package that a command line runs: as written, and as the disk resolves it. */
export function programOf({ argv, environment }: Launch): { written: string; real: string } {
  const word = argv.find(
    (word, index) =>
      !/^(-|\w+=)/.test(word) && !RUNNER.test(plainName(word)) && !TAKES_VALUE.test(argv[index - 1] ?? ""),
  );
  const found = word && findOnPath(word, environment);
  const written = plainName(word ?? "");
  return { written, real: found ? plainName(realpathSync(found)) : written };
}

/** Its command on the PATH, or failing that its settings. */
export function locateAgent({ commands, settingsFolder }: Agent, machine: Machine): string | undefined {
  const command = commands.map((name) => findOnPath(name, machine.environment)).find(Boolean);
  return command ?? [settingsFolder(machine)].find(existsSync);
}

export function recogniseAgent(launch: Launch): Agent | undefined {
  const { written, real } = programOf(launch);
  const starts = (program: string): Agent | undefined => AGENTS.find(({ launcher }) => launcher?.program.test(program));
  return starts(written) ?? starts(real);
}
