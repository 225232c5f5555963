import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/real-agents/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    maxWorkers: 2,
    testTimeout: 300_000,
  },
});
