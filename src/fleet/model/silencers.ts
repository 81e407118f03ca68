// The ways in which a user can keep Pulse quiet about a reading that its default threshold would alert on.
import { groupBy } from "../../base/lists.ts";
import type { AlertSettings } from "./alert-settings.ts";
import { FAMILIES, type Thresholds } from "./alert-settings.ts";
import type { Inventory } from "./inventory.ts";
import { guestKey, withoutPart } from "./platform-ids.ts";
import type { Resource } from "./resource.ts";
import { isGuest } from "./types.ts";

export type Gauge = "cpu" | "memory" | "disk" | "temperature";

/** The trigger that some thresholds set for a gauge. A store's is called `usage`. */
export function triggerIn(thresholds: Thresholds, gauge: Gauge, { type }: Resource): number | undefined {
  const ofStore = gauge === "disk" && type === "storage" ? thresholds.usage : undefined;
  return (ofStore ?? thresholds[gauge])?.trigger;
}

export class Silencers {
  private readonly overrides: Map<Resource | undefined, [string, Thresholds][]>;

  constructor(
    private readonly settings: AlertSettings,
    inventory: Inventory,
  ) {
    const overrides = Object.entries(settings.overrides).map(([key, value]): [string, Thresholds] => [
      key,
      value ?? {},
    ]);
    this.overrides = groupBy(overrides, ([key]) => resourceOfOverride(key, inventory));
  }

  /** What keeps Pulse from alerting on this reading, as the end of a sentence. */
  of(resource: Resource, gauge: Gauge, value: number): string | undefined {
    const { settings } = this;
    if (!settings.enabled || FAMILIES.some(({ has, off }) => settings[off] && has(resource)))
      return "its alerts are switched off";
    for (const [, override] of this.overrides.get(resource) ?? []) {
      const trigger = triggerIn(override, gauge, resource);
      if (override.disabled || (trigger !== undefined && trigger <= 0)) return "an override switches that alert off";
      if (trigger !== undefined && trigger > value) return `an override raises its threshold to ${trigger}`;
    }
    return isGuest(resource) ? this.ofGuest(resource, gauge, value) : undefined;
  }

  private ofGuest(guest: Resource, gauge: Gauge, value: number): string | undefined {
    const { ignoredGuestPrefixes, guestTagBlacklist, guestTagWhitelist, customRules } = this.settings;
    const tags = guest.row.tags.map(plain);
    const hasOneOf = (wanted: string[]): boolean => wanted.some((tag) => tags.includes(plain(tag)));
    const tag = ["pulse-no-alerts", "pulse-relaxed"].find((each) => tags.includes(each));
    if (tag) return `its tag ${tag} keeps Pulse quiet`;
    const isIgnored =
      ignoredGuestPrefixes.some((prefix) => guest.name.startsWith(prefix)) ||
      hasOneOf(guestTagBlacklist) ||
      (guestTagWhitelist.length > 0 && !hasOneOf(guestTagWhitelist));
    if (isIgnored) return "Pulse is set to ignore this guest";
    // Whether a rule's filter matches is not worked out. That Pulse has raised no alert shows that one does.
    const couldSilence = ({ enabled, thresholds }: AlertSettings["customRules"][number]): boolean => {
      const trigger = triggerIn(thresholds ?? {}, gauge, guest) ?? value;
      return enabled === true && (thresholds?.disabled === true || trigger <= 0 || trigger > value);
    };
    return customRules.some(couldSilence) ? "a custom rule may keep Pulse quiet" : undefined;
  }
}

/** An override's key is a platform's id in one of several forms, and may name one filesystem of the resource. */
function resourceOfOverride(key: string, inventory: Inventory): Resource | undefined {
  const id = withoutPart(key.replace(/^guest-disk:/, ""));
  const [, instance, vmid] = /^guest:(.+):(\d+)$/.exec(id) ?? /^(.+)-(\d+)$/.exec(id) ?? [];
  const forms = [key, id, `agent:${id}`, `docker:${id}`, guestKey(instance, vmid)];
  return forms.map((form) => inventory.get(form)).find(Boolean);
}

function plain(tag: string): string {
  return tag.trim().toLowerCase();
}
