// Each line is a ratio to a baseline measured in the same run. `npm run bench -- replay` runs the lines so named.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { here } from "./measure.js";

const files = await Promise.all(readdirSync(here("lines")).map((file) => import(`./lines/${file}`)));
const lines = Object.assign({}, ...files);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(lines);
const unknown = wanted.find((name) => !lines[name]);
if (unknown) {
  console.error(`"${unknown}" is not a line. Give any of: ${Object.keys(lines).join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0]?.model}\n`);
console.log("| work | acp-fx | baseline | ratio | target |\n|---|---|---|---|---|");
for (const name of wanted) await lines[name]();
