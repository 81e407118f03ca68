import { expect, test } from "vitest";
import { startHttp } from "../../support/http.ts";
import { streamOpened } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

const gapsOf = (listener) => listener.events("stream.gap").map(({ payload }) => payload);

/** The first listener has been told that the pending actions cannot be read. `repair` makes them readable again. */
async function startBlind() {
  const time = await timeMachine();
  const server = await startHttp(["--emit-notifications"], { env: time.env });
  const repair = server.pulse.on(/pending/, (response) => response.writeHead(500).end());
  const early = await server.connect();
  await streamOpened(server.pulse.world);
  await expect.poll(() => gapsOf(early)).toMatchObject([{ reason: "poll_failed" }]);
  return { ...server, time, repair, early };
}

test("a listener who joins while a poll is failing gets its gap", async () => {
  const { connect, early } = await startBlind();
  const late = await connect();
  await expect.poll(() => gapsOf(late)).toEqual(gapsOf(early));
});

test("a listener who joins after the poll has recovered gets no gap", async () => {
  const { pulse, connect, time, repair, early } = await startBlind();
  repair();
  await time.until(async () => !(await early.call("wait_for_events", { timeoutSeconds: 0 })).body.warning, 5000);
  const late = await connect();
  await expect.poll(() => pulse.world.publish("mark") ?? late.events("mark").length).toBeGreaterThan(0);
  expect(gapsOf(late)).toEqual([]);
});
