import { describe, test } from "vitest";
import { expectToolsToAgree } from "../support/agreement.ts";
import { connectFleet } from "../support/fleet.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

describe.skipIf(!hasRecordings)("one judgement, on fleets recorded from a real Pulse", () => {
  test.each(["homelab", "datacentre", "office"])("all the tools agree about each resource of the %s", async (fleet) => {
    await expectToolsToAgree(connectFleet((await startReplay(fleet)).url, { scopes: ["monitoring:read"] }));
  });
});
