import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

// The library, with its types.
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });

// The command is bundled, because finding and loading a hundred files took longer than starting Node. The chunks
// stay two folders below the package's root, as `readPackageFile` expects.
rmSync("dist/cli", { recursive: true });
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const bundled = ["@exodus/bytes", "commander", "msgpackr"];
const shared = {
  outdir: "dist/cli",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Commander is CommonJS, and needs a `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
};
// A proxy gets one file, with all else in another bundle, in which each command is loaded on demand.
const programApart = {
  name: "program-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/program\.ts$/ }, () => ({ path: "./program.js", external: true })),
};
await build({ ...shared, entryPoints: ["src/cli/main.ts"], plugins: [programApart] });
await build({ ...shared, entryPoints: ["src/cli/program.ts"], splitting: true });
for (const name of bundled)
  copyFileSync(`node_modules/${name}/LICENSE`, `dist/cli/LICENSE-${name.replace("@", "").replace("/", "-")}`);
chmodSync("dist/cli/main.js", 0o755);
