import { countBy, distinct, rankIn } from "../base/lists.ts";
import { FLEET_CONTEXT } from "../pulse/monitoring/contexts.ts";
import { handleOf, readAlerts } from "./alerts.ts";
import {
  alertConcerns,
  bySeverity,
  type Concern,
  faultConcerns,
  findingConcerns,
  identityOf,
  replicationConcerns,
  sourceConcerns,
  type Trouble,
  tell,
  toTroubles,
} from "./concerns.ts";
import { stamp } from "./figures.ts";
import { isMuted, type Overview, readFindings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";
import { isNamed } from "./names.ts";
import type { Identity, Presenter } from "./presenter.ts";
import { readReplication } from "./replication.ts";
import { type Resource, WITHHELD } from "./resource.ts";
import { ownerName } from "./source-ids.ts";
import { comesFrom, noteSources, readFailingSources } from "./sources.ts";
import type { Gap, Survey } from "./survey.ts";

/** What someone has already seen to comes after what nobody has. */
const HANDLED = ["acknowledged", "suppressed", "muted"];
export const IN_DOUBT = "Details are withheld, because it may be a local-only resource.";

export interface AttentionItem {
  severity: string;
  resource: Identity;
  kind?: string;
  message?: string;
  /** Which filesystem, array or container of the resource. */
  part?: string | undefined;
  /** An alert's or a finding's state. What has neither is `no_alert`, or `muted` with its resource. */
  state: string;
  since?: string | undefined;
  /** The handle of its alerts. */
  alert: string | undefined;
  /** How many alerts it stands for, if several. */
  count: number | undefined;
  findingId?: string | undefined;
  notice?: string;
}

export interface Attention {
  asOf: string | undefined;
  resource: Identity | undefined;
  coverage: string | undefined;
  unchecked: Gap[] | undefined;
  notice: string | undefined;
  total: number;
  bySeverity: Record<string, number>;
  /** Pulse's alerts before they are grouped. Absent if they could not be read. */
  alerts: Record<string, number> | undefined;
  items: AttentionItem[];
}

export interface Troubles {
  only: Resource | undefined;
  inventory: Inventory;
  /** Worst first. */
  troubles: Trouble[];
  /** Resources that are stopped or marked `warning`, and have no trouble here. */
  quiet: number;
  muted: Set<string>;
  read: Awaited<ReturnType<typeof readAlerts>>;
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
  const covers = (resource: Resource | undefined): boolean =>
    !only || (!!resource && inventory.isWithin(resource, only));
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
  if (only && !troubles.some(({ concerns }) => concerns.some(({ kind }) => kind === "source")))
    noteSources(
      survey,
      sources.filter((source) => comesFrom(only, source)),
    );
  const alertless = troubles.some(({ alerts, kind }) => alerts.length === 0 && kind !== "finding");
  const muted = new Set((alertless ? await overview() : [])?.filter(isMuted).map(({ canonicalId }) => canonicalId));
  const rank = (trouble: Trouble): number => (HANDLED.includes(stateOf(trouble, muted)) ? 1 : 0);
  troubles.sort((a, b) => bySeverity(a, b) || rank(a) - rank(b));
  const quiet = distinct(all.map(({ resource }) => resource?.id)).filter((id) => !told.has(id)).length;
  return { only, inventory, troubles, quiet, muted, read };
}

export async function attention(survey: Survey, resourceId?: string): Promise<Attention> {
  const { only, inventory, troubles, quiet, muted, read } = await findTroubles(survey, resourceId);
  const alerts = troubles.flatMap((trouble) => trouble.alerts);
  const unchecked = survey.unchecked();
  const notices = [
    unchecked && "This is not the whole picture: see unchecked.",
    quiet > 0 &&
      `${quiet} more are stopped or marked warning, with no alert: find_resources with status "unwell" has them.`,
  ];
  return {
    asOf: stamp(Math.min(read?.evaluatedAt ?? Infinity, inventory.asOf)),
    resource: only && survey.show.identity(only),
    // Pulse says "current" even while a source refuses every poll.
    coverage:
      unchecked || troubles.some(({ concerns }) => concerns.some(({ kind }) => kind === "source"))
        ? "partial"
        : read?.coverage,
    unchecked,
    notice: notices.filter(Boolean).join(" ") || undefined,
    total: troubles.length,
    bySeverity: countBy(troubles, ({ severity }) => severity),
    alerts: read && { total: alerts.length, ...countBy(alerts, ({ severity }) => severity) },
    items: troubles.map((trouble) => toItem(trouble, survey.show, muted)),
  };
}

/** A group is acknowledged only when all of it is. */
function stateOf({ alerts, concerns, resource }: Trouble, muted?: Set<string>): string {
  const finding = concerns[0]?.finding;
  if (finding) return finding.acknowledged ? "acknowledged" : "open";
  const states = alerts.map(({ state }) => state).sort((a, b) => rankIn(HANDLED, a) - rankIn(HANDLED, b));
  return (
    states.find((state) => !HANDLED.includes(state)) ??
    states[0] ??
    (muted?.has(resource?.id ?? "") ? "muted" : "no_alert")
  );
}

export function toItem(trouble: Trouble, show: Presenter, muted?: Set<string>): AttentionItem {
  const { severity, resource, alerts, kind, subject } = trouble;
  const head = { severity, resource: identityOf(trouble, show) };
  const tail = {
    state: stateOf(trouble, muted),
    alert: alerts.length > 0 ? handleOf(trouble.cause) : undefined,
    count: alerts.length > 1 ? alerts.length : undefined,
  };
  if (trouble.withheld) return { ...head, notice: resource ? WITHHELD : IN_DOUBT, ...tail };
  const name = subject.name ?? "";
  const isPart = kind !== "zfs" && subject.id?.includes("/") && name !== (resource?.name ?? ownerName(name));
  return {
    ...head,
    kind,
    message: show.text(tell(trouble)),
    part: isPart && show.text(name) === name ? name : undefined,
    since: stamp(trouble.since),
    ...tail,
    findingId: trouble.concerns[0]?.finding?.id,
  };
}
