// The baseline for replay: read the lines, and parse each.
import { createReadStream } from "node:fs";

let rest = "";
for await (const text of createReadStream(process.argv[2], "utf8")) {
  const lines = (rest + text).split("\n");
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}
