import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

// The library, with its types.
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });

// The command is bundled, because finding and loading a hundred files took longer than starting Node. The chunks
// stay two folders below the package's root, as `readPackageFile` expects.
rmSync("dist/cli", { recursive: true });
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: Object.keys(dependencies).filter((name) => name !== "msgpackr"),
});
writeFileSync("dist/cli/LICENSE-msgpackr", readFileSync("node_modules/msgpackr/LICENSE"));
chmodSync("dist/cli/main.js", 0o755);
