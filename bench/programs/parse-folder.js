// The baseline for a history: read every file's lines, and parse each.
import { createReadStream, readdirSync } from "node:fs";
import { join } from "node:path";

for (const name of readdirSync(process.argv[2])) {
  let rest = "";
  for await (const text of createReadStream(join(process.argv[2], name), "utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) JSON.parse(line);
  }
}
