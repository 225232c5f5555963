// The baseline for a history: read the lines of every transcript beneath a folder, and parse each.
import { createReadStream, readdirSync } from "node:fs";
import { join } from "node:path";

const [, , folder] = process.argv;
for (const name of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"))) {
  let rest = "";
  for await (const text of createReadStream(join(folder, name), "utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      // A real transcript has the odd line that a kill cut short.
      try {
        JSON.parse(line);
      } catch {}
    }
  }
}
