import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { BUNDLED_IN_HOOK, buildHook, fillHookCache, hookFromCache } from "./build-hook.js";
import { lazyRecords, withoutReaders } from "./lazy-records.js";

// The library, with its types.
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });

// The command is bundled, because finding and loading a hundred files took longer than starting Node. The chunks
// stay two folders below the package's root, as `readPackageFile` expects.
rmSync("dist/cli", { recursive: true });
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const bundled = ["@exodus/bytes", "@noble/hashes", "commander", "msgpackr", "valibot"];
const shared = {
  outdir: "dist/cli",
  bundle: true,
  format: "esm",
  outExtension: { ".js": ".mjs" },
  platform: "node",
  target: "node20.19",
  // Parsing the source is a third of a start.
  minify: true,
  // Commander is CommonJS, and needs a `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
};
// A hook gets one file and a proxy another, with all else in a third bundle, in which each command is loaded on demand.
const apart = (name, path) => ({
  name: `${name}-apart`,
  setup: ({ onResolve }) => onResolve({ filter: new RegExp(`^\\./${name}\\.ts$`) }, () => ({ path, external: true })),
});
await build({
  ...shared,
  entryPoints: ["src/cli/start.ts"],
  // Apart, governing and the sandbox are parsed only when they are used.
  splitting: true,
  chunkNames: "proxy-[hash]",
  plugins: [apart("program", "./program.mjs"), lazyRecords, withoutReaders],
});
await buildHook();
// The entry is CommonJS, so that a hook does not wait for Node's loader of ES modules.
await build({
  ...shared,
  format: "cjs",
  outExtension: {},
  banner: {},
  minify: false,
  entryPoints: ["src/cli/main.ts"],
  plugins: [apart("start", "./start.mjs"), hookFromCache],
});
writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n');
await build({ ...shared, entryPoints: ["src/cli/program.ts"], splitting: true });
const licenceOf = (name) => readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
for (const name of [...bundled, ...BUNDLED_IN_HOOK])
  copyFileSync(
    `node_modules/${name}/${licenceOf(name)}`,
    `dist/cli/LICENSE-${name.replace("@", "").replace("/", "-")}`,
  );
chmodSync("dist/cli/main.js", 0o755);
fillHookCache();
