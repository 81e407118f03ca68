import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

test("a list with a row that cannot be read counts as cut", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/resources\?/, (response) =>
    json(response, { data: [{ name: "no id" }, { id: "vm-1", metrics: "odd", tags: 7 }] }),
  );
  expect((await ask("get_attention")).unchecked).toContainEqual({
    what: "resources",
    why: expect.stringContaining("1 of 2"),
  });
});

test("a full page with no count may not be the last, and the reason for a gap has no address", async () => {
  const { ask, pulse } = await startFleet();
  const data = Array.from({ length: 100 }, (_, index) => ({ id: `vm-${index}` }));
  pulse.on(/resources\?/, (response) => json(response, { data }));
  const places = String.raw`192.0.2.1 2001:db8::1: ip:2001:db8::2 02:00:5e:10:00:01 nas:/export dir=/srv D:\vm \\nas\vm`;
  pulse.on(/replication/, (response) => response.writeHead(500).end(`${places} at 10:30:00 on /dev/sda`));
  const whys = (await ask("get_attention")).unchecked.map(({ why }) => why).join();
  expect(whys).toContain("did not say how many");
  expect(whys).toContain(
    "[address] [address] ip:[address] [address] nas:[path] dir=[path] [path] [path] at 10:30:00 on /dev/sda",
  );
});
