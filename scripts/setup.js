// Lets `npm test` and `npm run demo` work on a fresh clone: installs if needed, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/typescript")) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: ["ignore", process.stderr, process.stderr] });
}
await import("./build.js");
