// Physical disks, whichever platform reports them.
import { sum } from "../../base/numbers.ts";
import type { NamedLimit } from "../../pulse/monitoring/settings.ts";
import { disksOf, isFailureOverruled, lifeLeftOf, reportsFalseFailures, saysFailed } from "../model/disks.ts";
import type { Resource } from "../model/resource.ts";
import { type Check, type Context, defineCheck } from "./check.ts";
import { type Reason, reasonsOf } from "./risks.ts";
import { asPulseSays, critical, minor, unknown } from "./rule.ts";
import { topicOf } from "./symptom.ts";
import { arraysThatLost, diskTopic } from "./topics.ts";

/** The SMART counters that only rise. */
const SMART_ERRORS = ["reallocatedSectors", "pendingSectors", "offlineUncorrectable", "mediaErrors", "udmaCrcErrors"];

export const diskHealth: Check = defineCheck({
  id: "disk.health",
  title: "A disk is failing, worn out or hot",
  evidence:
    "`storagehealth/risk.go` rates SMART's values. Its limits are fixed, such as 60 °C for any disk, while Pulse's alerts follow the user's.",
  kind: "disk",
  effects: ["data at risk"],
  alerts: ["disk-health", "disk-wearout", "diskTemperature"],
  findings: ["reliability"],
  next: "Make sure that its data has another copy, read its SMART values, and plan to replace it",
  command: "smartctl -a {device}",
  // This is a new install's threshold. The user's own for each type of disk takes its place.
  limits: { nvmeCelsius: 70 },
  rules: {
    risk: asPulseSays(),
    tolerated: minor("{message}, which is within the limit of {limit} for its alerts"),
    failed: critical("SMART health[ of {device}] is FAILED"),
    overruled: unknown("SMART says FAILED, which Pulse has overruled as a false report of its firmware", {
      minor: true,
    }),
    noHealth: unknown("The disk reports no SMART health", { minor: true }),
  },
  topic: diskTopic,
  explainedBy: arraysThatLost,
  on: ({ row }) => row.physicalDisk !== undefined || row.agent !== undefined,
  find(resource, context) {
    const { found, inventory } = context;
    const { physicalDisk: disk, agent } = resource.row;
    if (!disk) {
      // Pulse makes a resource of each disk that an agent reports. The agent's own list counts only where it has not.
      const failed = agent?.sensors?.smart.filter(
        ({ health, model }) => saysFailed(health) && !reportsFalseFailures(model),
      );
      const isUnlisted = Boolean(failed?.length) && disksOf(resource, inventory).length === 0;
      return (
        isUnlisted && failed?.map(({ device }) => found.failed({ device }, { topic: topicOf("disk.health", resource) }))
      );
    }
    const errors = sum(SMART_ERRORS.map((counter) => disk.smart[counter] ?? 0)) + (disk.errorCount ?? 0);
    const risks = reasonsOf(disk.risk).map((reason) => {
      const { name, within: limit } = ownLimitOf(reason, resource, context);
      if (limit) return found.tolerated({ message: reason.message, limit }, { errors });
      return found.risk(reason, { errors, limit: name });
    });
    if (isFailureOverruled(resource.row)) return [risks, found.overruled()];
    if (saysFailed(disk.health) && !risks.some((risk) => risk?.severity === "critical"))
      return [risks, found.failed({}, { errors })];
    // A virtual disk, and one behind USB or a RAID controller, never has a health to report.
    return [risks, resource.status === "unknown" && /^(unknown)?$/i.test(disk.health ?? "") && found.noHealth()];
  },
});

/** By the code of a risk: the setting that limits a count, and that count. */
const LIMITS_OF_COUNTS = new Map<string, [NamedLimit, string]>([
  ["reallocated_sectors", ["smartReallocated", "reallocatedSectors"]],
  ["pending_sectors", ["smartPending", "pendingSectors"]],
  ["offline_uncorrectable", ["smartUncorrectable", "offlineUncorrectable"]],
  ["media_errors", ["smartMediaErrors", "mediaErrors"]],
]);

interface OwnLimit {
  /** The setting, where a value of zero switches the alert off. */
  name?: NamedLimit;
  /** The limit, if the disk is still within it. */
  within?: number | undefined;
}

/** Pulse rates a disk's risk by fixed limits, and alerts by those that the user has set. */
function ownLimitOf(
  { code, severity }: Reason,
  disk: Resource,
  { settings, silencers, limits }: Context<never, "nvmeCelsius">,
): OwnLimit {
  const { diskType = "", temperature = Infinity, smart = {} } = disk.row.physicalDisk ?? {};
  const limitOf = (name: NamedLimit): number => silencers?.limit(disk, name) ?? 0;
  const ofCount = (count: number | undefined, limit: number): number | undefined =>
    count !== undefined && count < limit ? limit : undefined;
  const ofRemainder = (left: number | undefined, warning: NamedLimit, critical: NamedLimit): OwnLimit => {
    const limit = limitOf(warning);
    const isWithin = limit > 0 && left !== undefined && left > limit;
    return { name: severity === "critical" ? critical : warning, within: isWithin ? limit : undefined };
  };
  switch (code) {
    case "health_status":
      return { name: "smartHealthFailure" };
    case "temperature_high": {
      const type = diskType.toLowerCase();
      const limit = settings?.diskTempByType[type]?.trigger ?? (type === "nvme" ? limits.nvmeCelsius : 0);
      return { within: ofCount(temperature, limit) };
    }
    case "wearout_low":
    case "nvme_percentage_used_high":
      return ofRemainder(lifeLeftOf(disk.row), "smartLifeWarning", "smartLifeCritical");
    case "nvme_available_spare_low":
      return ofRemainder(smart.availableSpare, "smartSpareWarning", "smartSpareCritical");
    default: {
      const [name, counter] = LIMITS_OF_COUNTS.get(code) ?? [];
      return name && counter ? { name, within: ofCount(smart[counter], limitOf(name)) } : {};
    }
  }
}
