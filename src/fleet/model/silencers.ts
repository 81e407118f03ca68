// Reads Pulse's alert settings as Pulse does: which switches, lists, tags and overrides bear on one resource.
// Each answer says what keeps Pulse quiet, as the end of a sentence, and is absent if nothing does.
import { groupBy, lowest } from "../../base/lists.ts";
import { DAY, HOUR } from "../../base/time.ts";
import type { NamedLimit } from "../../pulse/monitoring/settings.ts";
import { type AlertSettings, FAMILIES, type Family, isDockerContainer, type Thresholds } from "./alert-settings.ts";
import { mountOfKey } from "./alert-target.ts";
import { FRESH_FOR } from "./backup.ts";
import type { Inventory } from "./inventory.ts";
import { NEARLY_FULL } from "./limits.ts";
import { guestKey, guestKeyIn, withoutPart } from "./platform-ids.ts";
import type { Resource } from "./resource.ts";
import { isGuest, isHost } from "./types.ts";

export type Gauge = "cpu" | "memory" | "disk" | "temperature";

export interface Reading {
  gauge: Gauge;
  value: number;
  /** For one filesystem of the resource. */
  mount?: string | undefined;
}

const SWITCHED_OFF = "its alerts are switched off";
const OVERRIDDEN = "an override switches that alert off";
/** The least triggers of a guest with the tag `pulse-relaxed`. */
const RELAXED = { cpu: 95, memory: 92, disk: 95, temperature: 0 };

interface Override {
  /** The name of a filesystem in Pulse's form, if it is for only that one. */
  filesystem: string | undefined;
  thresholds: Thresholds;
}

export class Silencers {
  private readonly overrides: Map<string | undefined, Override[]>;

  constructor(
    private readonly settings: AlertSettings,
    private readonly inventory: Inventory,
  ) {
    const overrides = Object.entries(settings.overrides).map(([key, thresholds = {}]) => {
      return { id: resourceOfOverride(key, inventory)?.id, filesystem: /\/disk:(.+)$/.exec(key)?.[1], thresholds };
    });
    this.overrides = groupBy(overrides, ({ id }) => id);
  }

  /** What keeps Pulse quiet about all that is wrong with a resource. A host's Docker engine has a switch of its own. */
  ofEverything(resource: Resource, isOfEngine = false): string | undefined {
    const families = FAMILIES.filter(({ has }) => has(resource));
    const deciding = isHost(resource) ? [familyOfHost(resource, families, isOfEngine) ?? []].flat() : families;
    if (deciding.some((family) => this.isOff(family, resource))) return SWITCHED_OFF;
    const agent = resource.row.physicalDisk && !resource.row.proxmox ? this.inventory.hostOf(resource) : undefined;
    // An agent's alerts about its disks are those of its host.
    return this.ofResourceAlone(resource) ?? (agent && isHost(agent) ? this.ofEverything(agent) : undefined);
  }

  /** What keeps Pulse quiet about its being offline, beside what `ofEverything` says. */
  ofBeingOffline(resource: Resource): string | undefined {
    const { settings } = this;
    const override = this.overrideOf(resource);
    if (override?.disableConnectivity) return OVERRIDDEN;
    if (isDockerContainer(resource))
      // Any override of a container's own takes it out of the switch for all stopped containers.
      return settings.dockerDefaults?.stateDisableConnectivity && !override
        ? "alerts about stopped containers are switched off"
        : undefined;
    // Each source of a host raises its own alert when that host goes away.
    const families = FAMILIES.filter(({ has }) => has(resource));
    const isQuiet = (family: Family): boolean =>
      Boolean(family.offlineOff && settings[family.offlineOff]) ||
      family.defaults?.(settings, resource)?.disableConnectivity === true ||
      this.isOff(family, resource);
    return families.length > 0 && families.every(isQuiet)
      ? "its alerts about being offline are switched off"
      : undefined;
  }

  /** The switch for all guests does not cover their backups. `age` is that of the last one, if being old is the fault. */
  ofBackups(guest: Resource, age?: number): string | undefined {
    const own = this.overrideOf(guest)?.backup;
    if (own && !own.enabled) return "its backup alerts are switched off";
    const allowed = this.ownBackupLimit(guest, "warningDays", "freshHours");
    if (age !== undefined && allowed !== undefined && age < allowed) return "that is within its own limit in Pulse";
    return this.ofResourceAlone(guest);
  }

  /** The age from which the user calls a guest's last backup old. A guest's own longer limit only silences that. */
  warningBackupAge(guest: Resource): number | undefined {
    const own = this.ownBackupLimit(guest, "warningDays", "freshHours");
    return lowest([own, (this.settings.backupDefaults?.warningDays ?? 0) * DAY || FRESH_FOR]);
  }

  /** The age from which the user calls a guest's last backup critical, in milliseconds. */
  criticalBackupAge(guest: Resource | undefined): number | undefined {
    const own = guest && this.ownBackupLimit(guest, "criticalDays", "staleHours");
    return own ?? ((this.settings.backupDefaults?.staleHours ?? 0) * HOUR || undefined);
  }

  /** Whether Pulse's filters for backups leave these out. An orphan is a backup that leads to no resource. */
  ignoresBackupsOf(vmid: string, isOrphan: boolean): boolean {
    const { alertOrphaned, ignoreVMIDs = [] } = this.settings.backupDefaults ?? {};
    // As in Pulse, `10*` matches every VMID that begins with 10, and `*` alone matches none.
    const matches = (entry: string): boolean =>
      entry.endsWith("*") ? entry.length > 1 && vmid.startsWith(entry.slice(0, -1)) : entry === vmid;
    return ignoreVMIDs.some((entry) => matches(entry.trim())) || (isOrphan && alertOrphaned === false);
  }

  /** The user's value for one of Pulse's limits. Zero switches that alert off. Those of a disk are set on its host. */
  limit(resource: Resource, name: NamedLimit): number | undefined {
    const { agentDefaults, dockerDefaults, pmgDefaults } = this.settings;
    const owner = (resource.row.physicalDisk && this.inventory.hostOf(resource)) || resource;
    const layers: (Partial<Record<NamedLimit, number | undefined>> | undefined)[] = [
      this.overrideOf(owner),
      agentDefaults,
      dockerDefaults,
      pmgDefaults,
    ];
    return layers.find((layer) => layer?.[name] !== undefined)?.[name];
  }

  /** What keeps Pulse quiet about a gauge, however high it goes. */
  ofGauge(resource: Resource, gauge: Gauge, mount?: string): string | undefined {
    const ofFilesystem = this.overrideOfFilesystem(resource, mount);
    const trigger = this.ownTrigger(resource, gauge, mount);
    if (ofFilesystem?.disabled || (trigger !== undefined && trigger <= 0)) return OVERRIDDEN;
    const isOffByDefault = trigger === undefined && isOffTrigger(this.defaultTrigger(resource, gauge));
    return isOffByDefault ? "that alert is switched off" : undefined;
  }

  /**
   * Tells of a reading that is past Pulse's default threshold while something keeps Pulse quiet about it. A load that
   * nothing silences has only just risen, and Pulse will alert on it in a moment if it lasts. `newInstall` stands in
   * where the user has switched the default threshold off.
   */
  ofReading(
    resource: Resource,
    reading: Reading,
    newInstall: number,
    isMuted: boolean,
  ): { threshold: number; silencer: string } | undefined {
    const { gauge, value, mount } = reading;
    const configured = this.defaultTrigger(resource, gauge);
    // A family with no threshold for a gauge never had one, as with the temperature of most hosts.
    if (!this.defaultsOf(resource) || (configured === undefined && gauge === "temperature")) return undefined;
    const threshold = configured && !isOffTrigger(configured) ? configured : newInstall;
    if (value < threshold) {
      const hidesFullDisk = gauge === "disk" && value >= NEARLY_FULL;
      const silencer = `its default threshold is raised to ${threshold}`;
      return hidesFullDisk ? { threshold: newInstall, silencer } : undefined;
    }
    const silencer =
      this.ofEverything(resource) ??
      this.ofGauge(resource, gauge, mount) ??
      this.ofRaisedTrigger(resource, reading) ??
      (isMuted ? "it is muted" : undefined);
    return silencer === undefined ? undefined : { threshold, silencer };
  }

  private ofRaisedTrigger(resource: Resource, { gauge, value, mount }: Reading): string | undefined {
    const own = this.ownTrigger(resource, gauge, mount);
    if (own !== undefined && own > value) return `an override raises its threshold to ${own}`;
    if (!isGuest(resource)) return undefined;
    if (hasTag(resource, "pulse-relaxed") && RELAXED[gauge] > value) return "its tag pulse-relaxed keeps Pulse quiet";
    // Whether a rule's filter matches is not worked out. That Pulse has raised no alert shows that one does.
    const couldSilence = ({
      enabled,
      thresholds = {},
    }: {
      enabled?: boolean | undefined;
      thresholds?: Thresholds | undefined;
    }): boolean => {
      const trigger = triggerIn(thresholds, gauge, resource) ?? value;
      return enabled === true && (thresholds.disabled === true || trigger <= 0 || trigger > value);
    };
    return this.settings.customRules.some(couldSilence) ? "a custom rule may keep Pulse quiet" : undefined;
  }

  private isOff({ off, defaults }: Family, resource: Resource): boolean {
    return this.settings[off] === true || defaults?.(this.settings, resource)?.disabled === true;
  }

  /** What keeps Pulse quiet about a resource, whichever of its sources tells of it. */
  ofResourceAlone(resource: Resource): string | undefined {
    if (!this.settings.enabled) return SWITCHED_OFF;
    if (this.overrideOf(resource)?.disabled) return "an override switches its alerts off";
    if (isGuest(resource) && resource.row.proxmox) return this.ofGuest(resource);
    // The switch for Docker hosts stops Pulse before it comes to what runs on them.
    const runsOnDocker = isDockerContainer(resource) || ["docker-service", "docker-task"].includes(resource.type);
    if (runsOnDocker && this.settings.disableAllDockerHosts) return SWITCHED_OFF;
    return isDockerContainer(resource) ? this.ofContainer(resource) : undefined;
  }

  private ofGuest(guest: Resource): string | undefined {
    const { ignoredGuestPrefixes, guestTagBlacklist, guestTagWhitelist } = this.settings;
    if (hasTag(guest, "pulse-no-alerts")) return "its tag pulse-no-alerts keeps Pulse quiet";
    const isIgnored =
      ignoredGuestPrefixes.some((prefix) => guest.name.startsWith(prefix)) ||
      hasTag(guest, ...guestTagBlacklist) ||
      (guestTagWhitelist.length > 0 && !hasTag(guest, ...guestTagWhitelist));
    return isIgnored ? "Pulse is set to ignore this guest" : undefined;
  }

  private ofContainer({ name, row }: Resource): string | undefined {
    const { dockerMutedContainerHosts, dockerIgnoredContainerPrefixes } = this.settings;
    const { hostSourceId = "", containerId = "" } = row.docker ?? {};
    if (dockerMutedContainerHosts[hostSourceId]) return "the alerts of its host's containers are switched off";
    const isIgnored = dockerIgnoredContainerPrefixes.some((entry) => fits(name, entry) || fits(containerId, entry));
    return isIgnored ? "Pulse is set to ignore this container" : undefined;
  }

  /** Older releases copied the limits for all guests into an override, so only one that differs is the guest's own. */
  private ownBackupLimit(
    guest: Resource,
    inDays: "warningDays" | "criticalDays",
    inHours: "freshHours" | "staleHours",
  ): number | undefined {
    const ownValue = (name: typeof inDays | typeof inHours): number => {
      const value = this.overrideOf(guest)?.backup?.[name] ?? 0;
      return value === this.settings.backupDefaults?.[name] ? 0 : Math.max(0, value);
    };
    return ownValue(inDays) * DAY || ownValue(inHours) * HOUR || undefined;
  }

  private overrideOf({ id }: Resource): Thresholds | undefined {
    return this.overrides.get(id)?.find(({ filesystem }) => filesystem === undefined)?.thresholds;
  }

  private overrideOfFilesystem(resource: Resource, mount: string | undefined): Thresholds | undefined {
    if (mount === undefined) return undefined;
    const isOfMount = ({ filesystem }: Override): boolean => mountOfKey(filesystem, resource) === mount;
    return this.overrides.get(resource.id)?.find(isOfMount)?.thresholds;
  }

  private ownTrigger(resource: Resource, gauge: Gauge, mount: string | undefined): number | undefined {
    const ofFilesystem = triggerIn(this.overrideOfFilesystem(resource, mount), gauge, resource);
    return ofFilesystem ?? triggerIn(this.overrideOf(resource), gauge, resource);
  }

  private defaultsOf(resource: Resource): Thresholds | undefined {
    return FAMILIES.find((family) => family.defaults && family.has(resource))?.defaults?.(this.settings, resource);
  }

  private defaultTrigger(resource: Resource, gauge: Gauge): number | undefined {
    return triggerIn(this.defaultsOf(resource), gauge, resource);
  }
}

/** A host may be in several families. Once it has an agent, it is the agent's alerts that tell of its faults. */
function familyOfHost({ row }: Resource, families: Family[], isOfEngine: boolean): Family | undefined {
  const preferred = isOfEngine ? "disableAllDockerHosts" : row.agent && "disableAllAgents";
  return families.find(({ off }) => off === preferred) ?? families[0];
}

/** The trigger that some thresholds set for a gauge. A store's is called `usage`. */
function triggerIn(thresholds: Thresholds | undefined, gauge: Gauge, { type }: Resource): number | undefined {
  const ofStore = gauge === "disk" && type === "storage" ? thresholds?.usage : undefined;
  return (ofStore ?? thresholds?.[gauge])?.trigger;
}

function isOffTrigger(trigger: number | undefined): boolean {
  return trigger !== undefined && (trigger <= 0 || trigger >= 100);
}

/** An override's key is a platform's id in one of several forms, and may name one filesystem of the resource. */
function resourceOfOverride(key: string, inventory: Inventory): Resource | undefined {
  const id = withoutPart(key.replace(/^guest-disk:/, ""));
  const [, instance, vmid] = /^guest:(.+):(\d+)$/.exec(id) ?? /^(.+)-(\d+)$/.exec(id) ?? [];
  const forms = [key, id, `agent:${id}`, `docker:${id}`, guestKey(instance, vmid), guestKeyIn(id)];
  // A container's override goes by its name, since its id changes with each update.
  const [, engine, name] = /^docker:(.+)\/([^/]+)$/.exec(key) ?? [];
  const container = inventory
    .named(name)
    .find((each) => isDockerContainer(each) && each.name === name && each.row.docker?.hostSourceId === engine);
  return container ?? forms.map((form) => inventory.get(form)).find(Boolean);
}

/** An entry of the list of ignored containers is a prefix, unless it begins with `*`. Wildcards alone match nothing. */
function fits(value: string, entry: string): boolean {
  const [text, pattern] = [plain(value), plain(entry)];
  const core = pattern.replace(/^\*|\*$/g, "");
  if (core === "") return false;
  if (!pattern.startsWith("*")) return text.startsWith(core);
  return pattern.endsWith("*") ? text.includes(core) : text.endsWith(core);
}

function hasTag({ row }: Resource, ...wanted: string[]): boolean {
  return row.tags.some((tag) => wanted.some((each) => plain(each) === plain(tag)));
}

function plain(text: string): string {
  return text.trim().toLowerCase();
}
