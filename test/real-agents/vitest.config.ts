import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/real-agents/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    maxWorkers: 2,
    // The slowest takes two minutes on a busy machine. This is only to end one that hangs.
    testTimeout: 900_000,
    // Copilot unpacks itself into each home, and those take a while to remove.
    hookTimeout: 120_000,
  },
});
