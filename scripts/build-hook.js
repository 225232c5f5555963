// The hook starts before every call of an agent. Finding packages and compiling took most of its time, so it is one
// CommonJS file, with V8's compiled code beside it. Another version of Node refuses that code, and compiles anew.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

/** The packages that the source loads on first use, where a bundler does not see them. Only installers read TOML. */
const LAZY = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => [
    ...readFileSync(join("src", file), "utf8").matchAll(/lazyPackage<.*>\("(?!node:|smol-toml)(.*)"\)/g),
  ])
  .map(([, name]) => name);

export const BUNDLED_IN_HOOK = [...new Set(LAZY), "@noble/hashes"];

const replacing = (filter, contents) => ({
  name: String(filter),
  setup: ({ onLoad }) => onLoad({ filter }, () => ({ contents, resolveDir: process.cwd() })),
});

// Loading node:crypto takes longer than hashing a policy in JavaScript.
const LAZY_PACKAGES = `
import { sha256 } from "@noble/hashes/sha2.js";
function createHash(algorithm) {
  if (algorithm !== "sha256") throw new Error("the hook has no " + algorithm);
  const hash = sha256.create();
  return { update: (text) => hash.update(Buffer.from(text)), digest: (form) => Buffer.from(hash.digest()).toString(form) };
}
const BUNDLED = {
  ${[...new Set(LAZY)].map((name) => `"${name}": () => require("${name}"),`).join("")}
  "node:crypto": () => ({ createHash }),
};
export const lazyPackage = (name) => {
  let loaded;
  return () => (loaded ??= BUNDLED[name]?.() ?? process.getBuiltinModule(name));
};`;

const LOADER = `
const { readFileSync } = process.getBuiltinModule("node:fs");
const { Script } = process.getBuiltinModule("node:vm");
const file = __dirname + "/hook.cjs";
let cachedData;
try {
  cachedData = readFileSync(file + ".cache");
} catch {}
const script = new Script(readFileSync(file, "utf8"), { filename: file, cachedData });
const loaded = {};
script.runInThisContext()(loaded, process.getBuiltinModule);
export const { runHook } = loaded.exports;`;

/** Stands in for `hook.ts` in the command's entry. */
export const hookFromCache = replacing(/cli[\\/]hook\.ts$/, LOADER);

export const buildHook = () =>
  build({
    entryPoints: ["src/cli/hook.ts"],
    outfile: "dist/cli/hook.cjs",
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20.19",
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    // The global `performance` loads a module of its own.
    define: { "performance.now": "now", "import.meta.url": "undefined" },
    banner: { js: '(function (module, require) { "use strict"; const now = () => process.uptime() * 1000;' },
    footer: { js: "})" },
    plugins: [replacing(/base[\\/]lazy\.ts$/, LAZY_PACKAGES)],
  });

/** V8 compiles a function when it first runs, so the code is saved after a call has been judged. */
export function fillHookCache() {
  const scratch = mkdtempSync(join(tmpdir(), "acp-fx-build-"));
  const command = "cd src && grep -rn 'a b' . | head -5 > out.txt; git status --short $(pwd) && npm test";
  const payload = { hook_event_name: "PreToolUse", cwd: scratch, tool_name: "Bash", tool_input: { command } };
  const args = ["claude", "--policy", "assets/starter/rules.json", "--audit", join(scratch, "audit.jsonl")];
  const program = `${LOADER.replace("__dirname", '"dist/cli"')}
    process.exitCode = await runHook(${JSON.stringify(args)});
    process.getBuiltinModule("node:fs").writeFileSync(file + ".cache", script.createCachedData());`;
  try {
    execFileSync(process.execPath, ["--input-type=module", "--eval", program], { input: JSON.stringify(payload) });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
