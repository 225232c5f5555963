import { readdirSync } from "node:fs";
import { read, repo } from "./index.ts";

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(repo("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

/** As CommonMark reads it: only a bare fence that is at least as long closes a block. */
export function parsePage(text) {
  const page = { blocks: [], prose: [], headings: [], isClosed: true };
  let open;
  for (const line of text.split("\n")) {
    const [, fence, language] = /^ {0,3}(`{3,})([^`]*)$/.exec(line) ?? [];
    if (open && fence?.length >= open.fence.length && language.trim() === "") open = undefined;
    else if (open) open.code += `${line}\n`;
    else if (fence) {
      open = { fence, language, code: "", heading: page.headings.at(-1) };
      page.blocks.push(open);
    } else if (/^#+ /.test(line)) page.headings.push(line.replace(/^#+ /, ""));
    else page.prose.push(line);
  }
  return { ...page, isClosed: !open };
}

export const pageOf = (file) => parsePage(read(repo(file)));

/** The commands of a `console` block. `…` stands for any output, and a command exits with 0 unless `echo $?` follows. */
export function stepsIn(code) {
  return code
    .split(/^\$ (?!echo \$\?)/m)
    .slice(1)
    .map((step) => {
      const [, command, shown, status = "0"] = /^(.*)\n([\s\S]*?)(?:\$ echo \$\?\n(\d+)\n)?$/.exec(step);
      const pieces = shown.split(/^…\n|…/m).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
      return { command, printed: new RegExp(`^${pieces.join("[^]*")}$`), status: Number(status) };
    });
}
