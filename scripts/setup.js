// Installs the build's tools if they are missing, and builds: for a fresh clone, and for an install from a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;

if (!existsSync("node_modules/typescript")) {
  // npm would report success, and leave a link to a temporary clone that it then deletes.
  if (isGlobal === "true" && copies !== "true") {
    console.error("acp-fx: add --install-links to this command, as in: npm install -g --install-links <git URL>");
    process.exit(1);
  }
  // During a global install, npm passes its global mode on to scripts.
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts", {
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
await import("./build.js");
