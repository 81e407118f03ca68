// The scenarios of the official suite that a server with tools of its own can run. The others call fixtures.
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, test } from "vitest";
import { execute } from "../support/adapter.ts";
import { scratchFolder } from "../support/files.ts";
import { BEARER, startHttp } from "../support/http.ts";
import { findProgram } from "../support/programs.ts";
import { listen } from "../support/pulse.ts";

const BOTH = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "completion-complete",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];
const SCENARIOS = {
  "2025-11-25": [...BOTH, "server-initialize", "server-session-lifecycle", "ping"],
  "2026-07-28": [...BOTH, "server-stateless", "http-header-validation", "sep-2164-resource-not-found", "caching"],
};
/** Checks that call a tool which only the suite's own server has. */
const NEED_FIXTURES = [
  "server-rejects-undeclared-capability",
  "missing-capability-http-400",
  "http-server-no-independent-requests-on-stream",
  "server-no-log-without-loglevel",
  "server-sends-prompts-list-changed-on-subscription",
  "server-sends-tools-list-changed-on-subscription",
].map((name) => `sep-2575-${name}`);

/** The suite cannot send a header, so this adds the secret, and changes nothing else. */
function withSecret(url) {
  return createServer((incoming, response) => {
    const outgoing = request(
      url,
      { method: incoming.method, headers: { ...incoming.headers, ...BEARER } },
      (answer) => {
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        pipeline(answer, response, () => {});
      },
    );
    pipeline(incoming, outgoing, () => {});
  });
}

const cases = Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [name, revision]));

test.skipIf(!findProgram("conformance")).each(cases)("%s in %s", async (scenario, revision) => {
  const url = `http://127.0.0.1:${await listen(withSecret((await startHttp()).url))}/mcp`;
  const folder = scratchFolder();
  const args = ["--url", url, "--scenario", scenario, "--spec-version", revision, "--output-dir", folder];
  const { stdout, stderr } = await execute([findProgram("conformance"), "server", ...args]);
  const [results] = readdirSync(folder);
  expect(results, stdout + stderr).toBeDefined();
  const checks = JSON.parse(readFileSync(join(folder, results, "checks.json"), "utf8"));
  const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !NEED_FIXTURES.includes(id));
  expect(faults.map(({ id, status, errorMessage }) => `${status} ${id}: ${errorMessage}`)).toEqual([]);
  expect(checks.map(({ status }) => status)).toContain("SUCCESS");
});
