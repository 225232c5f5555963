import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "examples/*.test.ts"],
    exclude: ["test/real-agents/**"],
    setupFiles: ["test/support/setup.ts"],
    // Many tests wait for child processes, so every core can take one.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
