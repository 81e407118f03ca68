import { expect, test } from "vitest";
import { startFleet, uncheckedIn } from "../../support/fleet.ts";

const READ_TOKEN = { scopes: ["monitoring:read"] };

test.each([
  [READ_TOKEN, "1 of Patrol's findings,old-nuc"],
  [{}, "old-nuc"],
])("with %j, a finding that is filed under no resource's id leaves unchecked %j", async (options, what) => {
  const { ask, world } = await startFleet(options);
  world.findings[0].resource_id = "ai-service";
  expect(uncheckedIn(await ask("get_attention"))).toBe(what);
});

test("findings that are all counted are not named as unchecked", async () => {
  const { ask } = await startFleet(READ_TOKEN);
  expect(uncheckedIn(await ask("get_attention"))).not.toContain("findings");
});
