import { mapConcurrently } from "../base/concurrently.ts";
import { type JsonObject, jsonBytes } from "../base/json.ts";
import { countBy, distinct } from "../base/lists.ts";
import { fillPath } from "../pulse/http/route.ts";
import { DELIVERY } from "../pulse/monitoring/alerts.ts";
import { RESOURCE_CONTEXT } from "../pulse/monitoring/contexts.ts";
import type { Alert } from "./alerts.ts";
import { abridge, factsOf } from "./facts.ts";
import { stamp } from "./figures.ts";
import type { Inventory } from "./inventory.ts";
import { toItem } from "./items.ts";
import { type Resource, whyWithheld } from "./resource.ts";
import type { Survey } from "./survey.ts";
import { findTroubles } from "./troubles.ts";

export const MAX_PORTRAIT_BYTES = 2000;
/** The longest that each list may be, tried in turn until the whole fits. */
const LIST_LENGTHS = [8, 5, 3, 2, 1, 0];
const MAX_DIAGNOSES = 5;

/** One resource in at most 2 KB: its facts, why it is unwell, what it belongs to and what depends on it. */
export async function portrait(survey: Survey, resourceId: string): Promise<JsonObject> {
  const { show } = survey;
  const { only, inventory, troubles, muted } = await findTroubles(survey, resourceId);
  const resource = only as Resource;
  const own = troubles.filter(({ concerns }) => concerns.some((concern) => concern.resource?.id === resource.id));
  const ordered = distinct([...own, ...troubles]);
  const path = fillPath(RESOURCE_CONTEXT.path, { id: resource.id });
  const [context, notified] = await Promise.all([
    resource.localOnly ? undefined : survey.read("operator state", { ...RESOURCE_CONTEXT, path }),
    mapConcurrently(ordered.slice(0, MAX_DIAGNOSES), async ({ alerts: [alert], withheld }) =>
      alert && !withheld ? wasNotified(survey, alert) : undefined,
    ),
  ]);
  const problems = ordered.map((trouble, index) => {
    const { severity, resource: on, message, notice, part, state, alert, count } = toItem(trouble, show, muted);
    const told = {
      severity,
      on: on.id === resource.id ? part : on.name,
      host: on.id === resource.id || on.host === resource.name ? undefined : on.host,
      message: message ? show.text(message, 160) : notice,
    };
    return { ...told, state, alert, count, notified: notified[index] };
  });
  const children = inventory.all.filter((each) => inventory.isChild(each, resource));
  const unchecked = survey.unchecked();
  const { note, maintenanceStartAt, maintenanceEndAt, ...state } = context?.operatorState ?? {};
  const isOnlyOld = resource.staleSince && resource.status === "warning" && own.length === 0;
  const staleness = isOnlyOld
    ? `Its data is stale: ${show.age(resource.staleSince)} old. That alone makes Pulse say warning.`
    : undefined;
  const draw = (most: number): JsonObject => ({
    asOf: stamp(survey.clock.now()),
    resource: { ...show.identity(resource), ...show.load(resource) },
    unchecked:
      unchecked && most < 2
        ? [{ what: show.text(unchecked.map(({ what }) => what).join(", "), 200), why: "get_attention says why." }]
        : unchecked,
    notice: resource.localOnly ? whyWithheld(resource) : staleness,
    problems: abridge(problems, Math.max(1, most)) ?? [],
    ...(!resource.localOnly && {
      facts: factsOf(resource, show, most),
      hostId: inventory.hostOf(resource)?.id,
      children: children.length > 0 ? childrenOf(children, most) : undefined,
      consumers: consumersOf(resource, inventory, most),
      operatorState: context?.operatorState && {
        ...state,
        maintenanceStartAt: stamp(maintenanceStartAt),
        maintenanceEndAt: stamp(maintenanceEndAt),
        note: note && show.text(note, 40 + 20 * most),
      },
    }),
  });
  return LIST_LENGTHS.map(draw).find((drawn) => jsonBytes(drawn) <= MAX_PORTRAIT_BYTES) ?? draw(0);
}

/** Pulse says what it would do now, and when it last sent something. */
async function wasNotified(survey: Survey, { id }: Alert): Promise<string | undefined> {
  const delivery = await survey.read("whether anyone was notified", DELIVERY, { alertIdentifier: id });
  if (!delivery) return undefined;
  if (delivery.lastNotified) return `yes, last at ${stamp(delivery.lastNotified)}`;
  return `no: ${survey.show.text(delivery.status === "would_send" ? "not yet" : (delivery.reason ?? delivery.status), 60).replaceAll("_", " ")}`;
}

function childrenOf(children: Resource[], most: number): JsonObject {
  const types = Object.entries(countBy(children, ({ type }) => type)).sort(([, a], [, b]) => b - a);
  return {
    total: children.length,
    byType: Object.fromEntries(types.slice(0, most + 2)),
    names: children.length <= 3 * most ? children.map(({ name }) => name) : undefined,
  };
}

/** Pulse names only a store's top consumers. VMware's guests also name their stores. */
function consumersOf({ row, name }: Resource, inventory: Inventory, most: number): string[] | undefined {
  const { topConsumers = [], consumerCount = 0 } = row.storage ?? {};
  const guests =
    row.vmware && row.storage
      ? inventory.all.filter(
          (each) =>
            each.type === "vm" &&
            each.row.vmware?.connectionName === row.vmware?.connectionName &&
            each.row.vmware?.datastoreNames.includes(name),
        )
      : [];
  const names = distinct([...topConsumers.map((consumer) => consumer.name), ...guests.map((guest) => guest.name)]);
  const shown = names.slice(0, most);
  const rest = Math.max(consumerCount, names.length) - shown.length;
  return rest > 0 ? [...shown, `and ${rest} more`] : abridge(shown, most);
}
