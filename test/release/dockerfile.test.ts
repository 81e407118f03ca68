import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { ENV, execute, launch } from "../support/adapter.ts";
import { ROOT, scratchFolder } from "../support/files.ts";
import { clientsOf, SECRET, servedBy } from "../support/http.ts";
import { WINDOWS } from "../support/programs.ts";
import { startPulse } from "../support/pulse.ts";

/** Follows the Dockerfile with a folder for each stage. Gives the last working folder, and the other instructions. */
async function build() {
  const stages = {};
  const image = {};
  let root = "";
  for (const line of readFileSync(join(ROOT, "Dockerfile"), "utf8").match(/^[A-Z].*/gm)) {
    const [instruction, ...words] = line.split(" ");
    if (instruction === "FROM") {
      root = scratchFolder();
      stages[words[2]] = root;
    } else if (instruction === "WORKDIR") {
      image.cwd = join(root, words[0]);
      mkdirSync(image.cwd);
    } else if (instruction === "COPY") {
      const from = words[0].startsWith("--from=") ? stages[words.shift().split("=")[1]] : ROOT;
      const target = words.pop();
      for (const source of words)
        cpSync(join(from, source), join(image.cwd, target, target.endsWith("/") ? basename(source) : ""), {
          recursive: true,
        });
    } else if (instruction === "RUN") {
      expect(await execute(["/bin/sh", "-c", words.join(" ")], { cwd: image.cwd })).toMatchObject({ code: 0 });
    } else image[instruction] = words.join(" ");
  }
  return image;
}

test.skipIf(WINDOWS)("the Dockerfile's commands build a server that is healthy, serves, and stops", async () => {
  const { cwd, ENTRYPOINT, HEALTHCHECK, EXPOSE } = await build();
  // A test may listen only on loopback, and on a port that is free.
  const commandOf = (text, port) => {
    expect(text).toContain(`:${EXPOSE}`);
    return JSON.parse(text.replace(/^CMD /, "").replace(new RegExp(`[\\d.]+:${EXPOSE}`), `127.0.0.1:${port}`));
  };
  const pulse = await startPulse();
  const env = { ...ENV, PATH: process.env.PATH, PULSE_BASE_URL: pulse.url, PULSE_MCP_HTTP_TOKEN: SECRET };
  const server = launch([...commandOf(ENTRYPOINT, 0), "--read-only"], { cwd, env });
  const url = await servedBy(server);
  const health = async () => (await execute(commandOf(HEALTHCHECK, new URL(url).port), { env })).code;
  expect(await health()).toBe(0);
  for (const stateless of [false, true]) {
    const { call } = await clientsOf(url).connect({ stateless });
    expect((await call("get_fleet_context")).body.resources).toHaveLength(pulse.world.resources.length);
  }
  server.child.kill("SIGTERM");
  expect((await server.done).code).toBe(0);
});
