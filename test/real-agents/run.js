// Installs the pinned agents, and runs their tests where nothing but loopback is in reach.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

if (process.platform !== "linux") {
  console.error("test:agents needs Linux, whose network namespaces keep the agents from reaching a real model.");
  process.exit(2);
}

const lock = readFileSync(here("pinned/package-lock.json"), "utf8");
const stamp = here("pinned/node_modules/.installed-from");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  // It keeps to the lock as `npm ci` does, which refuses one that lacks other systems' binaries.
  const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", here("pinned"), ...flags], { stdio: "inherit" });
  writeFileSync(stamp, lock);
}

const ISOLATE = `set -e
ip link set lo up 2>/dev/null ||
  python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 0x41))'
# The agents must not see this machine's own settings for them.
for folder in /etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode /etc/github-copilot; do
  if [ -d $folder ]; then mount -t tmpfs none $folder; fi
done
exec "$@"`;
const vitest = [here("../../node_modules/vitest/vitest.mjs"), "run", "--config", here("vitest.config.ts")];
const namespaces = ["--net", "--mount", ...(process.getuid() === 0 ? [] : ["--map-root-user"])];
const command = ["sh", "-c", ISOLATE, "sh", process.execPath, ...vitest, ...process.argv.slice(2)];
const { status, error } = spawnSync("unshare", [...namespaces, ...command], { stdio: "inherit" });
if (error) console.error(`test:agents needs util-linux's unshare: ${error.message}`);
process.exit(status ?? 2);
