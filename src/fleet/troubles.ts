import { distinct } from "../base/lists.ts";
import { FLEET_CONTEXT } from "../pulse/monitoring/contexts.ts";
import type { Alerts } from "./alerts.ts";
import { readAlerts } from "./alerts.ts";
import {
  alertConcerns,
  bySeverity,
  type Concern,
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
import { isNamed } from "./names.ts";
import { readReplication } from "./replication.ts";
import type { Resource } from "./resource.ts";
import { ownerName } from "./source-ids.ts";
import { comesFrom, noteSources, readFailingSources } from "./sources.ts";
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
    survey.scope(resourceId),
  ]);
  const covers = (resource: Resource | undefined): boolean => inventory.covers(only, resource);
  const isWanted = ({ resource, subject }: Concern): boolean =>
    covers(resource) || (!resource && isNamed(only?.name, ownerName(subject?.name ?? "")));
  const findings = await readFindings(survey, overview, (id) => covers(inventory.get(id)));
  const all = toTroubles(
    [
      ...sourceConcerns(sources, inventory),
      ...alertConcerns(read?.alerts ?? [], inventory),
      ...faultConcerns(inventory.all, survey.show),
      ...replicationConcerns(jobs, inventory),
      ...findingConcerns(findings, inventory),
    ],
    inventory,
  ).filter(({ concerns }) => concerns.some(isWanted));
  const troubles = all.filter(
    ({ concerns, resource }) =>
      concerns.some(({ minor }) => !minor) || (only && resource?.id === only.id && all.length === 1),
  );
  const told = new Set(troubles.map(({ resource }) => resource?.id));
  if (only && !troubles.some(isOfSource))
    noteSources(
      survey,
      sources.filter((source) => comesFrom(only, source)),
    );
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
