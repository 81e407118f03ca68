import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import { NO_REASON } from "./rule.ts";

type Risk = NonNullable<ResourceRow["physicalDisk"]>["risk"];

/** One of the reasons that Pulse itself gives for a risk, as the facts of a rule that passes it on. */
export type Reason = { code: string; severity: string; message: string };

/** `row` is the one that the risk is from. */
export function reasonsOf(risk: Risk, row?: ResourceRow): Reason[] {
  const { level = "healthy", reasons = [] } = risk ?? {};
  if (reasons.length === 0 && level !== "healthy")
    return [{ code: "", severity: level, message: `Pulse rates its risk as ${level}, and gives no reason` }];
  return reasons.map(({ code = "", severity = "warning", summary = NO_REASON }) => ({
    code,
    ...(harmlessMeaningOf(summary, row) ?? { severity, message: summary }),
  }));
}

/** Pulse gives some healthy arrays a risk, and raises an alert in the same words. This says what those words mean. */
export function harmlessMeaningOf(words: string, row: ResourceRow | undefined): Omit<Reason, "code"> | undefined {
  // Unraid checks its parity on a schedule. A rebuild has another word.
  if (/^array check\b[^;]*$/.test(words)) return { severity: "monitor", message: "Unraid is checking its parity" };
  const array = row?.agent?.raid.find(({ device }) => words === `RAID array ${device} is degraded`);
  if (!array || array.state?.includes("degraded") || array.failedDevices) return undefined;
  // Pulse compares the active members with mdadm's total, which counts the spares too.
  const { device, totalDevices = 0, activeDevices = 0, spareDevices } = array;
  if (!spareDevices || activeDevices + spareDevices < totalDevices) return undefined;
  return {
    severity: "monitor",
    message: `RAID array ${device} is whole. Pulse calls it degraded because it has a spare`,
  };
}

/** Pulse makes a risk of a datastore that is nearly full, which is the same fault as its forecast. */
export function isAboutSpace({ code }: Reason): boolean {
  return code === "capacity_runway_low";
}
