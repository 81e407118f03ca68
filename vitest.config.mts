import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "live" ? "test/live/*.test.ts" : "test/**/*.test.ts"],
    exclude: [...configDefaults.exclude, ...(mode === "live" ? [] : ["test/live/**"])],
    globalSetup: mode === "live" ? [] : ["test/support/global-setup.ts"],
    setupFiles: ["test/support/seed.ts"],
    // Most tests wait on a process or a timer, not on the CPU.
    maxWorkers: 4,
    testTimeout: 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 20 } },
  },
}));
