import { capacityCause } from "../forecast/causes.ts";
import type { Alert } from "../model/alert.ts";
import { disksOf } from "../model/disks.ts";
import type { Inventory } from "../model/inventory.ts";
import { slug } from "../model/platform-ids.ts";
import type { Resource } from "../model/resource.ts";
import { causeOf } from "./causes.ts";
import { unraidCauseOf } from "./platforms/arrays.ts";
import { datastoresOf } from "./platforms/pbs.ts";
import { fullnessRiskOf } from "./platforms/storage.ts";

/** The cause of an alert whose kind and subject do not lead to the symptom, which is mostly in another resource's row. */
export function causeElsewhere(alert: Alert, resource: Resource, inventory: Inventory): string | undefined {
  if (/^backup-(posture|storage)-incident$/.test(alert.kind)) return causeOfDatastore(alert, resource, inventory);
  if (alert.kind === "usage" && fullnessRiskOf(resource)) return capacityCause(resource, "disk");
  if (!/^(disk-health|disk-wearout|diskTemperature)$/.test(alert.kind)) return undefined;
  const disk = resource.row.physicalDisk ? resource : diskOfAgent(alert, resource, inventory);
  return disk && (unraidCauseOf(disk, inventory) ?? causeOf(disk, "disk"));
}

/** An alert about a datastore is raised on its server, and only its message names the datastore. */
function causeOfDatastore({ message }: Alert, resource: Resource, inventory: Inventory): string | undefined {
  const candidates = [resource, ...datastoresOf(resource, inventory)];
  const datastore = candidates.find(({ row, name }) => row.storage && message.includes(`PBS datastore ${name} `));
  if (!datastore) return undefined;
  const fullness = fullnessRiskOf(datastore);
  return fullness && message.includes(fullness) ? capacityCause(datastore, "disk") : causeOf(datastore, "risk");
}

/** An agent's alert about a disk is raised on the host, with a subject such as `agent:ID/disk:sda`. */
function diskOfAgent({ subject }: Alert, host: Resource, inventory: Inventory): Resource | undefined {
  const device = /\/disk(?:_temp)?:(?:dev-)?(.+)$/.exec(subject.id ?? "")?.[1];
  if (!device) return undefined;
  return disksOf(host, inventory).find(
    ({ row }) => slug(row.physicalDisk?.devPath ?? "").replace(/^dev-/, "") === device,
  );
}
