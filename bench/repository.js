import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./setting.js";

const FILES = ["index.ts", "Cart.tsx", "cart.test.ts", "README.md", "util.js", "data.json", "a.css", "b.go", "c.py"];

/** The kinds of line that a long `.gitignore` has. None of them ignores a file here. */
const IGNORED = ["*.ext#", "generated-#/", "/package-#/dist", "**/cache-#/*.tmp", "report-#-*.html", "!keep-#.log"];

/** A git repository of folders three levels deep, with ten files in each. The first `secrets` folders hold a `.env`. */
export function writeRepository(name, { folders, secrets = 0, ignoreLines = 0 }) {
  const root = join(scratch, name);
  for (let index = 0; index < folders; index++) {
    const folder = join(root, `package-${index % 20}`, `part-${index % 200}`, `unit-${index}`);
    mkdirSync(folder, { recursive: true });
    for (const file of [...FILES.map((one) => `${index}-${one}`), index < secrets ? ".env" : "index.js"])
      writeFileSync(join(folder, file), "");
  }
  const lines = Array.from({ length: ignoreLines }, (_, index) => IGNORED[index % IGNORED.length].replace("#", index));
  writeFileSync(join(root, ".gitignore"), lines.join("\n"));
  execFileSync("git", ["init", "-q", root]);
  return root;
}
