import { distinct } from "../base/lists.ts";
import { FLEET_CONTEXT } from "../pulse/monitoring/contexts.ts";
import type { Alerts } from "./alerts.ts";
import { readAlerts } from "./alerts.ts";
import {
  alertConcerns,
  bySeverity,
  faultConcerns,
  findingConcerns,
  replicationConcerns,
  sourceConcerns,
  type Trouble,
  toTroubles,
} from "./concerns.ts";
import { isMuted, type Overview, readFindings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";
import { isHandled } from "./items.ts";
import { blameHosts, noteSilence } from "./outages.ts";
import { readReplication } from "./replication.ts";
import type { Resource } from "./resource.ts";
import { readFailingSources } from "./sources.ts";
import type { Survey } from "./survey.ts";

export interface Troubles {
  only: Resource | undefined;
  inventory: Inventory;
  /** Worst first. */
  troubles: Trouble[];
  /** Resources that are stopped or marked `warning`, and have no trouble here. */
  quiet: number;
  muted: Set<string>;
  read: Alerts | undefined;
}

/** All that is wrong with the fleet, or with one resource, its parts and what runs on it. */
export async function findTroubles(survey: Survey, resourceId: string | undefined): Promise<Troubles> {
  let reading: Promise<Overview | undefined> | undefined;
  const overview = (): Promise<Overview | undefined> => {
    reading ??= survey.read("Patrol's findings and muted resources", FLEET_CONTEXT).then((body) => body?.resources);
    return reading;
  };
  const [read, sources, jobs = [], { only, inventory }] = await Promise.all([
    readAlerts(survey),
    readFailingSources(survey),
    readReplication(survey),
    survey.scope(resourceId, { orUnread: true }),
  ]);
  const findings = await readFindings(survey, overview, (id) => inventory.covers(only, inventory.get(id)));
  const concerns = [
    ...sourceConcerns(sources, inventory),
    ...alertConcerns(read?.alerts ?? [], inventory),
    ...faultConcerns(inventory.all),
    ...replicationConcerns(jobs, inventory),
    ...findingConcerns(findings, inventory),
  ];
  const all = toTroubles(blameHosts(concerns, inventory, only), inventory).filter((trouble) =>
    trouble.concerns.some((concern) => inventory.coversRecord(only, concern)),
  );
  const troubles = all.filter(
    ({ concerns, resource }) =>
      concerns.some(({ minor }) => !minor) || (only && resource?.id === only.id && all.length === 1),
  );
  const told = new Set(troubles.map(({ resource }) => resource?.id));
  if (only && !troubles.some(isOfSource)) noteSilence(survey, only, inventory, sources);
  if (inventory.whole && inventory.all.length === 0)
    survey.note("resources", "Pulse lists none: it has just started, or monitors nothing.");
  const alertless = troubles.some(({ alerts, kind }) => alerts.length === 0 && kind !== "finding");
  const muted = new Set((alertless ? await overview() : [])?.filter(isMuted).map(({ canonicalId }) => canonicalId));
  const rank = (trouble: Trouble): number => Number(isHandled(trouble, muted));
  troubles.sort((a, b) => bySeverity(a, b) || rank(a) - rank(b));
  const quiet = distinct(all.map(({ resource }) => resource?.id)).filter((id) => !told.has(id)).length;
  return { only, inventory, troubles, quiet, muted, read };
}

export function isOfSource({ concerns }: Trouble): boolean {
  return concerns.some(({ kind }) => kind === "source");
}
