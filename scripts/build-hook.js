// The hook starts before every call of an agent. Finding packages and compiling took most of its time, so it is one
// CommonJS file, with V8's compiled code beside it. Another version of Node refuses that code, and compiles anew.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { lazyRecords, withoutReaders } from "./lazy-records.js";

/** The packages that the source loads on first use, where a bundler does not see them. A hook needs no TOML, database or diff. */
export const BUNDLED_IN_HOOK = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => [
    ...readFileSync(join("src", file), "utf8").matchAll(/lazyPackage<.*>\("(?!node:|smol-toml|libsql|diff)(.*)"\)/g),
  ])
  .map(([, name]) => name);

const replacing = (filter, contents) => ({
  name: String(filter),
  setup: ({ onLoad }) => onLoad({ filter }, () => ({ contents, resolveDir: process.cwd() })),
});

const LAZY_PACKAGES = `
const BUNDLED = {
  ${[...new Set(BUNDLED_IN_HOOK)].map((name) => `"${name}": () => require("${name}"),`).join("")}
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
const script = new Script(readFileSync(file, "latin1"), { filename: file, cachedData });
const loaded = {};
script.runInThisContext()(loaded, process.getBuiltinModule);
export const { runHook } = loaded.exports;`;

/** Stands in for `hook.ts` in the command's entry. */
export const hookFromCache = replacing(/cli[\\/]hook\.ts$/, LOADER);

export async function buildHook() {
  const { outputFiles } = await build({
    entryPoints: ["src/cli/hook.ts"],
    write: false,
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20.19",
    mainFields: ["module", "main"],
    minify: true,
    // The global `performance` loads a module of its own.
    define: { "performance.now": "millisecondsUp", "import.meta.url": "undefined" },
    banner: { js: '(function (module, require) { "use strict"; const millisecondsUp = () => process.uptime() * 1000;' },
    footer: { js: "})" },
    plugins: [replacing(/base[\\/]lazy\.ts$/, LAZY_PACKAGES), lazyRecords, withoutReaders],
  });
  // V8 holds ASCII in half the room. esbuild escapes all else, except in regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  mkdirSync("dist/cli", { recursive: true });
  writeFileSync("dist/cli/hook.cjs", outputFiles[0].text.replace(/[^\0-\x7f]/g, escaped));
}

const COMMANDS = [
  "cd src && grep -rn 'a b' . | head -5 > out.txt; echo \"$(pwd)\" && npm test",
  "git status --short; git diff HEAD~1 | tail -n 5",
  "git add -A && git commit -m 'A message' && git push origin main",
];

/** V8 compiles a function when it first runs, so the code is saved after some everyday calls have been judged. */
export function fillHookCache() {
  const scratch = mkdtempSync(join(tmpdir(), "acp-fx-build-"));
  const calls = [...COMMANDS.map((command) => ["Bash", { command }]), ["Edit", { file_path: "a.txt" }]];
  const inputs = calls.map(([tool_name, tool_input], index) => {
    const file = join(scratch, `${index}.json`);
    writeFileSync(file, JSON.stringify({ hook_event_name: "PreToolUse", cwd: scratch, tool_name, tool_input }));
    return file;
  });
  const args = ["claude", "--policy", "assets/starter/rules.json", "--audit", join(scratch, "audit.jsonl")];
  const program = `${LOADER.replace("__dirname", '"dist/cli"')}
    const fs = process.getBuiltinModule("node:fs");
    for (const input of ${JSON.stringify(inputs)}) {
      // The file takes the place of stdin.
      fs.closeSync(0);
      fs.openSync(input);
      process.exitCode ||= await runHook(${JSON.stringify(args)});
    }
    fs.writeFileSync(file + ".cache", script.createCachedData());`;
  try {
    execFileSync(process.execPath, ["--input-type=module", "--eval", program]);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
