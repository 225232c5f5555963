// Tells from a command line which agent it starts, since most must be prepared before their handshake.

import { realpathSync } from "node:fs";
import { findOnPath } from "../base/folders.ts";
import type { Agent } from "./agent.ts";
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

export function recogniseAgent(launch: Launch): Agent | undefined {
  const { written, real } = programOf(launch);
  const starts = (program: string): Agent | undefined => AGENTS.find(({ launcher }) => launcher?.program.test(program));
  return starts(written) ?? starts(real);
}
