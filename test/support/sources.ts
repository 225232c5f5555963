import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { repo } from "./index.ts";

/** Real source code: the scripts and type declarations of these packages in node_modules, or of all. */
export function sourceFiles(packages = [""]) {
  return packages
    .map((name) => repo("node_modules", name))
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
    .filter((file) => /\.[cm]?[jt]s$/.test(file) && statSync(file).isFile())
    .sort();
}
