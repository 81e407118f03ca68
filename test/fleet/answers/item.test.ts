import { expect, test } from "vitest";
import { toListedItem } from "../../../src/fleet/answers/item.ts";
import { redact } from "../../../src/fleet/present/redact.ts";
import { alertOn, NOW, problemsIn, row } from "../../support/checks.ts";

test("a person's row drops its own name from Pulse's words, and from no sentence of a rule", () => {
  const rows = [row("storage", "tank", { storage: { type: "zfspool", zfsPool: { name: "tank", state: "DEGRADED" } } })];
  const alerts = [alertOn("tank", "zfs-pool-errors", { message: "ZFS pool 'tank' has errors" })];
  const item = toListedItem(problemsIn({ rows, alerts })[0], NOW);
  const messageFor = (isPerson) => redact(item, { addresses: false, paths: false, localOnly: false, isPerson }).message;
  expect(messageFor(true)).toBe("ZFS pool tank is DEGRADED; ZFS pool has errors");
  expect(messageFor(false)).toBe("ZFS pool tank is DEGRADED; ZFS pool 'tank' has errors");
});
