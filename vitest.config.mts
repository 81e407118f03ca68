import { configDefaults, defineConfig } from "vitest/config";

/** Folders of test/ that `npm test` leaves out. Each runs by `--mode`. */
const APART = ["load", "live", "clients", "release", "views", "conformance"];
/** These choose their revisions themselves, so `--mode stateless` would only repeat them. */
const BOTH_REVISIONS = ["test/mcp/{http,stdio}/**", "test/mcp/revisions.e2e.test.ts"];

function testsOf(mode: string): string[] {
  if (APART.includes(mode)) return [`test/${mode}/*.test.ts`];
  if (mode === "stateless" || mode === "processes") return ["test/**/*.e2e.test.ts"];
  return ["test/**/*.test.ts"];
}

export default defineConfig(({ mode }) => ({
  test: {
    include: testsOf(mode),
    exclude: [
      ...configDefaults.exclude,
      ...(mode === "stateless" ? BOTH_REVISIONS : []),
      ...APART.filter((name) => name !== mode).map((name) => `test/${name}/**`),
    ],
    globalSetup: mode === "live" ? [] : ["test/support/global-setup.ts"],
    setupFiles: ["test/support/seed.ts"],
    // Each worker loads and optimises the code for itself, so more of them cost more than their overlap saves.
    maxWorkers: 3,
    // The tests make much short-lived garbage, and optimising undici's HTTP parser never pays off in them.
    execArgv: ["--max-semi-space-size=64", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
    // Loading the SDKs again for each file would take a fifth of the run.
    isolate: false,
    // Only the files that have changed since the last run are transformed again.
    experimental: { fsModuleCache: true },
    testTimeout: APART.includes(mode) ? 300_000 : 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 20 } },
  },
}));
