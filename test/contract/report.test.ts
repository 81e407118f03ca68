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
    /ledger-db.*It has no backup/,
    /nas.*Disk at 99.0%.*filesystem \/data/,
    /local-lvm.*north-1.*91/,
    /north-1.*23 packages/,
    /redis.*came and went 3 times/,
  ],
  datacentre: [
    /Samsung 980 PRO 2TB/,
    /checkout-web-02.*timed out/,
    /Apollo-114.*92\.2%/,
    /vaultwarden/,
    /19 alerts began/,
  ],
};

describe.skipIf(!hasRecordings)("the report of a recorded fleet", () => {
  test.each(Object.entries(TOLD))("%s has the true answers, as text and as a page", async (fleet, facts) => {
    const { url } = await startReplay(fleet);
    for (const flags of [[], ["--html", "-"]]) {
      const { code, stdout } = await run(["report", "--base-url", url, "--exit-code", ...flags]);
      const unfolded = flags.length > 0 ? stdout.replaceAll("\n", " ") : stdout;
      expect([code, facts.filter((fact) => !fact.test(unfolded))]).toEqual([3, []]);
      expect(stdout).not.toMatch(/patients|192\.0\.2|undefined|NaN|Invalid Date|get_[a-z]+|resourceId|subject-linked/);
    }
  });

  test("a row links to the page of its own platform", async () => {
    const { url } = await startReplay("datacentre");
    const { stdout } = await run(["report", "--base-url", url, "--html", "-"]);
    const links = [...stdout.matchAll(/href="([^"]*)"/g)].map(([, link]) => link.slice(url.length));
    expect(links).toEqual(
      expect.arrayContaining([
        "/proxmox/backups?q=checkout-web-02",
        "/proxmox/replication",
        "/truenas/protection",
        "/truenas/storage?q=archive%2Fcold",
        "/kubernetes/workloads?q=node-exporter",
        "/docker/overview?q=vaultwarden",
        "/standalone/machines?q=Apollo-114",
      ]),
    );
  });
});
