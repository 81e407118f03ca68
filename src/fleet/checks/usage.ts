// Readings that are high, and what is running out. Pulse's usage alerts tell of the same faults.

import { highest } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { FAMILIES } from "../model/alert-settings.ts";
import { filesystemLabel } from "../model/filesystem-names.ts";
import type { Inventory } from "../model/inventory.ts";
import { EXHAUSTED, FULL, NEARLY_FULL } from "../model/limits.ts";
import type { Resource } from "../model/resource.ts";
import type { Gauge } from "../model/silencers.ts";
import { ALL_FILESYSTEMS, isSameSpace, spaceKeyOf, storeInWords } from "../model/stores.ts";
import { isGuest, isHost } from "../model/types.ts";
import { isCephPool } from "../model/usage.ts";
import { timeInWords } from "../present/figures.ts";
import { type Check, type Context, defineCheck, type Reads } from "./check.ts";
import { critical, type Sign, warning } from "./rule.ts";
import { type Topic, topicOf } from "./symptom.ts";
import { downTopic, spaceTopic } from "./topics.ts";

const PAST_DEFAULT = ", past Pulse's default of {threshold}, but {silencer}";

/** A reading that is past Pulse's default threshold is a symptom only while something keeps Pulse quiet about it. */
function silencedReading(
  resource: Resource,
  gauge: Gauge,
  value: number | undefined,
  newInstall: number,
  { silencers, mutedIds }: Reads,
  mount?: string,
): { threshold: number; silencer: string } | undefined {
  const isMuted = mutedIds?.get(resource.id) === "everything";
  return value === undefined ? undefined : silencers?.ofReading(resource, { gauge, value, mount }, newInstall, isMuted);
}

const SILENCED = { silencedBy: "settings" } as const;

/** A disk stays as full as it was, but an old reading of the load says nothing about the present. */
function isCurrent({ staleSince }: Resource): boolean {
  return !staleSince;
}

const cpuHigh = defineCheck({
  id: "cpu.high",
  title: "A CPU is busy",
  evidence:
    "`metrics.cpu` is one poll's reading. Pulse's own alert waits until it has lasted, so it counts here only where that alert is silenced.",
  kind: "usage",
  alerts: ["cpu"],
  findings: ["performance"],
  next: "Find what uses the CPU, and whether that is usual at this hour",
  limits: { newInstallPercent: 80 },
  rules: { silenced: warning(`Its CPU is {value}% busy${PAST_DEFAULT}`) },
  on: isCurrent,
  find(resource, context) {
    const value = resource.usage.cpu;
    const silenced = silencedReading(resource, "cpu", value, context.limits.newInstallPercent, context);
    return silenced && context.found.silenced({ value, ...silenced }, SILENCED);
  },
});

const temperatureHigh = defineCheck({
  id: "temperature.high",
  title: "A processor is hot",
  evidence:
    "`unifiedresources/adapters.go` takes the processor's package, or its hottest core. Pulse has no threshold for it on a host with an agent.",
  kind: "sensor",
  effects: ["slow"],
  alerts: ["temperature"],
  next: "Check its fans and vents, and what keeps it busy",
  command: "sensors",
  // Most processors slow themselves down from the second of these on.
  limits: { newInstallCelsius: 80, tooHotCelsius: 95 },
  rules: {
    tooHot: warning("A processor is at {value}°C"),
    silenced: warning(`It is at {value} °C${PAST_DEFAULT}`, { kind: "usage" }),
  },
  on: (resource) => resource.type !== "physical_disk" && isCurrent(resource),
  find(resource, context) {
    const { found, limits } = context;
    const { temperature: value, row } = resource;
    // Pulse has a threshold for a Proxmox node's temperature, but stops applying it once the node has an agent.
    const ofGraphics = row.agent?.sensors?.gpu.map(({ temperatureCelsius }) => temperatureCelsius) ?? [];
    const hottest = highest([isHost(resource) ? value : undefined, ...ofGraphics]) ?? 0;
    const ownLimit = row.proxmox && context.settings?.nodeDefaults?.temperature?.trigger;
    const silenced = silencedReading(resource, "temperature", value, limits.newInstallCelsius, context);
    return [
      hottest >= Math.max(limits.tooHotCelsius, ownLimit ?? 0) && found.tooHot({ value: Math.round(hottest) }),
      silenced && found.silenced({ value, ...silenced }, SILENCED),
    ];
  },
});

const memoryLow = defineCheck({
  id: "memory.low",
  title: "Memory is short, or is running out",
  evidence:
    "`metrics.memory` may be only `last-known`, and for most libvirt and all XCP-ng guests it is what is assigned. Neither is judged.",
  kind: "usage",
  alerts: ["memory", "docker-container-memory-limit"],
  findings: ["performance", "capacity"],
  next: "Find which process holds the memory, and whether it keeps growing",
  limits: { newInstallPercent: 85 },
  rules: { silenced: warning(`Its memory is {value}% used${PAST_DEFAULT}`) },
  // A container that is short of memory is a problem of its own, until it crashes.
  explainedBy: (resource, inventory) => (resource.type === "app-container" ? [downTopic(resource, inventory)] : []),
  on: isCurrent,
  find(resource, context) {
    const value = resource.usage.memory;
    const silenced = silencedReading(resource, "memory", value, context.limits.newInstallPercent, context);
    return silenced && context.found.silenced({ value, ...silenced }, SILENCED);
  },
});

const LEAKING = "Its memory is {used} used and {outlook}";
const STOP_LEAK = { next: "Find the process that grows, and restart it before the memory runs out" };

const memoryLeak = defineCheck({
  id: "memory.leak",
  title: "A guest's memory keeps growing",
  evidence: "A week of `/api/metrics-store/history`. A VM that does not report its own use shows its cache as used.",
  kind: "capacity",
  needs: ["history"],
  ...STOP_LEAK,
  // A restart gives memory back at once, so a leak is critical later than a filling store is.
  limits: { warningDays: 7, criticalDays: 2 },
  rules: {
    soon: critical(LEAKING, STOP_LEAK),
    leaking: warning(LEAKING, STOP_LEAK),
    // A VM that does not report its own use shows its cache as used too, so being full is not critical by itself.
    full: warning("Its memory is full"),
  },
  topic: (guest) => topicOf("memory.low", guest),
  search: ({ found, limits, history }) =>
    [...history.memory].map(([resource, trend]) => {
      const { daysUntilFull: days = Infinity, growthPercentPerDay = 0 } = trend ?? {};
      const percent = resource.usage.memory ?? 0;
      if (percent >= FULL)
        return found.full({}, { resource, severity: days <= limits.criticalDays ? "critical" : "warning" });
      if (days > limits.warningDays) return undefined;
      const facts = { used: percentInWords(percent), outlook: outlook(growthPercentPerDay, days) };
      return (days <= limits.criticalDays ? found.soon : found.leaking)(facts, { resource, daysLeft: days });
    }),
});

const SPACE_RULES = {
  full: critical("{store} is full"),
  exhausted: critical("{store} is {value}% full"),
  nearlyFull: warning("{store} is {value}% full"),
  silenced: warning(`{store} is {value}% full${PAST_DEFAULT}`),
};
// Pulse's threshold for a disk depends on its kind. Beyond `nearlyFullPercent`, no kind explains the lack of an alert.
const SPACE_LIMITS = {
  newInstallStorePercent: 85,
  newInstallDiskPercent: 90,
  nearlyFullPercent: NEARLY_FULL,
  exhaustedPercent: EXHAUSTED,
};

const spaceLow = defineCheck({
  id: "space.low",
  title: "Space is short, or is running out",
  evidence:
    "Each filesystem's own `usage`, or a store's bytes, since `unifiedresources/metrics.go` multiplies a percentage up to 1 by 100. A Ceph pool's bytes count its replicas, so it goes by its percentage.",
  kind: "usage",
  effects: ["fills up"],
  alerts: ["disk", "usage"],
  findings: ["capacity"],
  next: "Find what takes the space, and then free some or add more",
  command: "df -h",
  commandFor: spaceCommandFor,
  limits: SPACE_LIMITS,
  rules: SPACE_RULES,
  topic: (resource, _inventory, mount) => spaceTopic(resource, mount),
  explainedBy: sharersOfSpace,
  // A host that only Docker reports has no thresholds in Pulse. One inside a guest repeats that guest's disk.
  on: (resource) =>
    FAMILIES.some((family) => family.defaults && family.has(resource)) || (isHost(resource) && !resource.links.hostKey),
  find(resource, context) {
    const { filesystems, usage } = resource;
    // A guest that has stopped writes nothing, and its figures are those of its last run.
    if (isGuest(resource) && resource.status === "offline") return undefined;
    if (filesystems.length === 0) return judgeSpace(resource, usage.disk, undefined, context);
    return filesystems.map((filesystem, index) => {
      const sign = judgeSpace(
        resource,
        filesystem.percent,
        filesystemLabel(filesystem, filesystems),
        context,
        filesystem.mount,
      );
      // An alert that leads to no filesystem is about the fullest.
      const explainedBy = index === 0 ? [topicOf("space.low", resource)] : [];
      return sign && { ...sign, part: filesystem.mount, explainedBy };
    });
  },
});

/** `df` does not list a thin pool or a Ceph pool, and misleads about ZFS. */
function spaceCommandFor({ row }: Resource): string | undefined {
  if (row.ceph || isCephPool(row)) return "ceph df";
  if (row.storage?.type?.startsWith("zfs")) return "zfs list -o space";
  return row.storage && row.proxmox ? "pvesm status --storage {name}" : undefined;
}

function judgeSpace(
  resource: Resource,
  value: number | undefined,
  label: string | undefined,
  context: Context<keyof typeof SPACE_RULES, keyof typeof SPACE_LIMITS>,
  mount?: string,
): Sign | undefined {
  if (value === undefined) return undefined;
  const { found, limits } = context;
  const newInstall = resource.type === "storage" ? limits.newInstallStorePercent : limits.newInstallDiskPercent;
  const silenced = silencedReading(resource, "disk", value, newInstall, context, mount);
  const facts = { store: storeInWords({ resource, label }), value };
  if (silenced) return found.silenced({ ...facts, ...silenced }, SILENCED);
  if (value < limits.nearlyFullPercent) return undefined;
  if (value < limits.exhaustedPercent) return found.nearlyFull(facts);
  return value < FULL ? found.exhausted(facts) : found.full(facts);
}

/** Of the stores that are one space, the problem is told under the first. A PBS's own datastore comes before its users. */
function sharersOfSpace(store: Resource, inventory: Inventory): Topic[] {
  if (!store.row.storage) return [];
  const rankOf = ({ row, id }: Resource): string => `${row.storage?.type === "pbs-datastore" ? 0 : 1} ${id}`;
  return inventory
    .having(spaceKeyOf, spaceKeyOf(store))
    .filter((other) => isSameSpace(store, other) && rankOf(other) < rankOf(store))
    .sort((a, b) => rankOf(a).localeCompare(rankOf(b)))
    .map((other) => spaceTopic(other));
}

const spaceFilling = defineCheck({
  id: "space.filling",
  title: "A store or a filesystem is filling up",
  evidence:
    "A week of `/api/metrics-store/history`, which has one series for each store, host or guest. A store whose size shrinks goes by `avail`.",
  kind: "capacity",
  needs: ["history"],
  next: "Find what grows, and then free some space or add more",
  limits: { criticalDays: 7, watchDays: 30 },
  rules: {
    full: critical("{store} is full"),
    soon: critical("{store} is {used} used{outlook}"),
    later: warning("{store} is {used} used{outlook}", { minor: true }),
    sudden: warning(
      "{store} is {used} used, {jump} points more than at any time in its history: too sudden for a date",
    ),
  },
  topic: (resource, _inventory, mount) => spaceTopic(resource, mount),
  explainedBy: sharersOfSpace,
  search: ({ found, limits, history }) =>
    history.forecasts.map((forecast) => {
      const { store, percent = 0 } = forecast;
      const {
        daysUntilFull: days = Infinity,
        growthPercentPerDay: growth = 0,
        jumpPercent = 0,
        peakPercent = 0,
        pattern,
      } = forecast.forecast;
      // What has stopped writes nothing, and its figures are those of its last run.
      if (store.resource.status === "offline") return undefined;
      const facts = { store: storeInWords(store), used: percentInWords(percent), jump: Math.round(jumpPercent) };
      const rest = { resource: store.resource, part: store.mount, forecast, daysLeft: forecast.forecast.daysUntilFull };
      // A sum is full only when each of its filesystems is, and they say so themselves.
      if (percent >= FULL) return store.label !== ALL_FILESYSTEMS && found.full(facts, { ...rest, daysLeft: 0 });
      if (pattern === "unlike_history" && percent + jumpPercent >= FULL) return found.sudden(facts, rest);
      if (days > limits.watchDays) return undefined;

      const rule = days <= limits.criticalDays ? found.soon : found.later;
      if (pattern === "jump" && peakPercent + growth * days < 99.9)
        return rule({ ...facts, outlook: ` after a jump of ${facts.jump} points: another would fill it` }, rest);
      return rule(
        { ...facts, outlook: peakPercent >= FULL ? ", and is full at its peaks" : ` and ${outlook(growth, days)}` },
        rest,
      );
    }),
});

/** Only what is full is called 100%. */
function percentInWords(percent: number): string {
  return `${percent > 99 ? percent : Math.round(percent)}%`;
}

function outlook(growth: number, days: number): string {
  const points = round(growth, growth >= 10 ? 0 : growth >= 1 ? 1 : 2);
  return `grows ${points} ${points === 1 ? "point" : "points"} a day: full ${timeInWords(days)}`;
}

export const USAGE_CHECKS: Check[] = [cpuHigh, temperatureHigh, memoryLow, memoryLeak, spaceLow, spaceFilling];
