import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHOWS_VIEWS } from "../../scripts/lib/views-capability.mjs";
import { connectTo } from "../support/adapter.ts";
import { startPulse, TOKEN } from "../support/pulse.ts";
import {
  ARCHIVE,
  expectNpmInstalls,
  expectOnlyGoodRelease,
  SHELLS,
  unpackExtension,
  useRelease,
} from "../support/release.ts";

const release = useRelease();

test.skipIf(!SHELLS["install-mcp.sh"])(
  "install-mcp.sh installs a good release, and keeps it when a later one is tampered with",
  () => expectOnlyGoodRelease("install-mcp.sh", release),
);

test("the .mcpb keeps the token sensitive, carries the licences, and starts as its manifest says", async () => {
  const folder = unpackExtension(release);
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  expect(manifest.user_config.token.sensitive).toBe(true);
  expect(readFileSync(join(folder, "dist", "THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(
    /@modelcontextprotocol\/sdk .*undici .*uplot .*zod /s,
  );

  const values = {
    __dirname: folder,
    "user_config.base_url": (await startPulse()).url,
    "user_config.token": TOKEN,
    "user_config.insights": "true",
  };
  const { args, env } = JSON.parse(
    JSON.stringify(manifest.server.mcp_config).replace(/\$\{(.*?)\}/g, (whole, key) =>
      JSON.stringify(values[key] ?? whole).slice(1, -1),
    ),
  );
  const adapter = await connectTo([process.execPath, ...args], {
    env: { ...env, HOME: folder },
    declares: SHOWS_VIEWS,
  });
  expect((await adapter.call("pulse_status")).body).toMatchObject({
    connection: "connected",
    settings: { readOnly: true },
  });
  expect((await adapter.client.readResource({ uri: "ui://pulse/metrics.html" })).contents[0].text).toContain("uplot");
});

test("npm installs a tarball that runs outside the checkout", () => expectNpmInstalls(join(release.folder, ARCHIVE)));
