import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

export type Probe = NonNullable<ResourceRow["availability"]>;

/** An endpoint's own check, or the checks that are attached to another resource. `availability` is one of them. */
export function checksOf({ availability, availabilityChecks }: ResourceRow): Probe[] {
  const others = availabilityChecks.filter(({ targetId }) => !availability || targetId !== availability.targetId);
  return availability ? [availability, ...others] : others;
}
