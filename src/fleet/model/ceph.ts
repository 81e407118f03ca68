import { distinct } from "../../base/lists.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

export type Ceph = NonNullable<ResourceRow["ceph"]>;

/** A Ceph cluster's own row, or what an agent on one of its hosts says of it, in the same form. */
export function cephOf({ ceph, agent }: ResourceRow): Ceph | undefined {
  if (ceph || !agent?.ceph) return ceph;
  const { fsid, healthStatus, health, osdMap, services } = agent.ceph;
  const messages = distinct(Object.values(health?.checks ?? {}).map((check) => check?.message));
  return {
    fsid,
    healthStatus: health?.status ?? healthStatus,
    healthMessage: undefined,
    healthChecks: messages.map((summary) => ({ summary })),
    numOsds: osdMap?.numOsds,
    numOsdsUp: osdMap?.numUp,
    numOsdsIn: osdMap?.numIn,
    services,
  };
}
