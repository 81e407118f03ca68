import { rankIn } from "../base/lists.ts";
import { handleOf } from "./alerts.ts";
import { identityOf, type Trouble, tell } from "./concerns.ts";
import { stamp } from "./figures.ts";
import type { Identity, Presenter } from "./presenter.ts";
import { whyWithheld } from "./resource.ts";
import { ownerName } from "./source-ids.ts";

/** What someone has already seen to comes after what nobody has. */
const HANDLED = ["acknowledged", "suppressed", "muted"];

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

export function isHandled(trouble: Trouble, muted: Set<string>): boolean {
  return HANDLED.includes(stateOf(trouble, muted));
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
  if (trouble.withheld) return { ...head, notice: whyWithheld(resource), ...tail };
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
