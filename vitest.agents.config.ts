import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/real-agents/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/each-file.ts",
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 25_000, interval: 25 } },
  },
});
