import { describe, expect, test } from "vitest";
import { run } from "../support/adapter.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

const TOLD = {
  homelab: [
    /Could not be checked.*shed-1/s,
    /tank.*sdd FAULTED/,
    /clinic.*withheld/,
    /storage .{1,6}nas.{1,6} is not online/,
    /no backup.*ledger-db/,
    /Fullest now: nas.*99%. · local-lvm on north-1 .91%/,
    /north-1.*23 packages/,
    /flapping.*redis/,
  ],
  datacentre: [/Samsung 980 PRO 2TB/, /checkout-web-02.*timed out/, /Apollo-114 .92\.2%/, /vaultwarden/, /19 began/],
};

describe.skipIf(!hasRecordings)("the report of a recorded fleet", () => {
  test.each(Object.entries(TOLD))("%s has the true answers, as text and as a page", async (fleet, facts) => {
    const { url } = await startReplay(fleet);
    for (const flags of [[], ["--html", "-"]]) {
      const { code, stdout } = await run(["report", "--base-url", url, "--exit-code", ...flags]);
      expect([code, facts.filter((fact) => !fact.test(stdout))]).toEqual([3, []]);
      expect(stdout).not.toMatch(/patients|192\.0\.2|undefined|NaN|Invalid Date/);
    }
  });
});
