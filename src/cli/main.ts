#!/usr/bin/env node
// A hook runs before every call of an agent, so nothing else is loaded until it is clear that this is none.
const args = process.argv.slice(2);
if (args[0] === "hook" && !args.includes("--help") && !args.includes("-h")) {
  // The exit code that blocks the call, should the hook fail to load or never settle.
  process.exitCode = 2;
  // It has written all that it has to by then, and a tidy end would only take time.
  import("./hook.ts")
    .then(async ({ runHook }) => process.exit(await runHook(args.slice(1))))
    .catch((error: unknown) => console.error(`acp-fx: this call is blocked: ${error}. Install acp-fx again.`));
} else void import("./start.ts");
