// Readings that are past Pulse's default threshold, and have no alert.
import { groupBy } from "../../base/lists.ts";
import type { Symptom } from "../checks/symptom.ts";
import { capacityCause } from "../forecast/causes.ts";
import type { AlertSettings } from "../model/alert-settings.ts";
import { FAMILIES, type Thresholds } from "../model/alert-settings.ts";
import { filesystemLabel } from "../model/filesystem-names.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { type Gauge, Silencers, triggerIn } from "../model/silencers.ts";
import { storeInWords } from "../model/stores.ts";
import { isHost } from "../model/types.ts";
import { heatCauseOf } from "../problems/causes.ts";

/** Those of a new install. They stand in where the user has switched a default threshold off. */
const NEW_INSTALL = { cpu: 80, memory: 85, disk: 90, temperature: 80 };
const NEW_INSTALL_STORE = 85;
/** Pulse's threshold for a disk depends on its kind. Beyond this, no kind explains the lack of an alert. */
const FULL_BY_ANY_MEASURE = 95;

interface Reading {
  gauge: Gauge;
  value: number;
  cause: string;
  /** The start of a sentence that states the reading. */
  words: string;
  mount?: string | undefined;
}

/** `ofAlerts` are the symptoms of the open alerts. Pulse is not quiet about a reading that has one. */
export function quietReadingSymptoms(
  inventory: Inventory,
  settings: AlertSettings,
  ofAlerts: Symptom[],
  mutedIds: Set<string>,
): Symptom[] {
  const silencers = new Silencers(settings, inventory);
  const alertsByResource = groupBy(ofAlerts, ({ resource }) => resource);
  return inventory.all.flatMap((resource) => {
    const defaults = FAMILIES.find((family) => family.defaults && family.has(resource))?.defaults?.(settings, resource);
    // Pulse has no thresholds for a host that only Docker reports. One inside a guest repeats that guest's disk.
    const isUnwatchedHost = isHost(resource) && resource.links.hostKey === undefined;
    if (!defaults && !isUnwatchedHost) return [];
    const alerts = alertsByResource.get(resource) ?? [];
    const silencerOf = ({ gauge, value }: Reading): string | undefined =>
      silencers.of(resource, gauge, value) ?? (mutedIds.has(resource.id) ? "it is muted" : undefined);

    return readingsOf(resource).flatMap((reading): Symptom[] => {
      if (alerts.some((alert) => isAbout(alert, reading, resource))) return [];
      const symptom = { kind: "usage", cause: reading.cause, severity: "warning", resource } as const;
      const silenced = defaults && silencedMessage(reading, resource, defaults, silencerOf);
      if (silenced) return [{ ...symptom, message: silenced, silencedBy: "threshold" }];
      // A load that nothing silences has only just risen, and Pulse will alert on it in a moment if it lasts.
      return isNearlyFull(reading) ? [{ ...symptom, message: reading.words }] : [];
    });
  });
}

/** Gives `undefined` unless the reading is past the default threshold, and something keeps Pulse quiet about it. */
function silencedMessage(
  reading: Reading,
  resource: Resource,
  defaults: Thresholds,
  silencerOf: (reading: Reading) => string | undefined,
): string | undefined {
  const { gauge, value, words } = reading;
  const configured = triggerIn(defaults, gauge, resource);
  // A family with no threshold for a gauge never had one, as with the temperature of most hosts.
  if (configured === undefined && gauge === "temperature") return undefined;
  const isDefaultOff = configured !== undefined && (configured <= 0 || configured >= 100);
  const threshold = configured && !isDefaultOff ? configured : newInstallTrigger(gauge, resource);
  if (value < threshold)
    return isNearlyFull(reading) ? `${words}, but its default threshold is raised to ${threshold}` : undefined;
  const silencer = silencerOf(reading) ?? (isDefaultOff ? "that alert is switched off" : undefined);
  return silencer && `${words}, past Pulse's default of ${threshold}, but ${silencer}`;
}

function isNearlyFull({ gauge, value }: Reading): boolean {
  return gauge === "disk" && value >= FULL_BY_ANY_MEASURE;
}

function newInstallTrigger(gauge: Gauge, { type }: Resource): number {
  return gauge === "disk" && type === "storage" ? NEW_INSTALL_STORE : NEW_INSTALL[gauge];
}

function readingsOf(resource: Resource): Reading[] {
  const { id, usage, temperature, filesystems, staleSince, type } = resource;
  const readings: Reading[] = [];
  const add = (gauge: Gauge, value: number | undefined, cause: string, words: string, mount?: string): void => {
    if (value !== undefined) readings.push({ gauge, value, cause, words, mount });
  };
  // A disk stays as full as it was, but an old reading of the load says nothing about the present.
  if (!staleSince) {
    add("cpu", usage.cpu, `${id} cpu`, `Its CPU is ${usage.cpu}% busy`);
    add("memory", usage.memory, capacityCause(resource, "memory"), `Its memory is ${usage.memory}% used`);
    if (type !== "physical_disk") add("temperature", temperature, heatCauseOf(resource), `It is at ${temperature} °C`);
  }
  const addDisk = (percent: number | undefined, mount?: string, label?: string): void => {
    const words = `${storeInWords({ resource, label })} is ${percent}% full`;
    add("disk", percent, capacityCause(resource, "disk", mount), words, mount);
  };
  for (const each of filesystems) addDisk(each.percent, each.mount, filesystemLabel(each, filesystems));
  if (filesystems.length === 0) addDisk(usage.disk);
  return readings;
}

function isAbout({ alert, cause }: Symptom, reading: Reading, resource: Resource): boolean {
  if (cause === reading.cause) return true;
  const { gauge, mount } = reading;
  const kinds = gauge === "disk" ? ["disk", "usage"] : [gauge];
  if (!alert || !kinds.includes(alert.kind)) return false;
  // An alert on one of several filesystems names its mount path. One that names none is about the fullest.
  const named = resource.filesystems.filter((each) =>
    `${alert.subject.name} ${alert.message}`.includes(`(${each.mount})`),
  );
  return gauge !== "disk" || mount === (named[0] ?? resource.filesystems[0])?.mount;
}
