// What is new, worse and gone, by the memory of earlier looks.

import * as z from "zod";
import { causeOf } from "../../base/kept-file.ts";
import { isoSeconds, SECOND } from "../../base/time.ts";
import { faultsOf } from "../judge/faults.ts";
import type { Judgement } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import { isSetAside } from "../judge/problem.ts";
import { checkOf, Look, MAX_FAULTS, MAX_SCOPES, seesFleet } from "../judge/remember.ts";
import {
  digestOf,
  emptyMemory,
  type Memory,
  type Moment,
  parseMemory,
  type Remembered,
  type Told,
} from "../kept/memory-file.ts";
import { isShown } from "../model/privacy.ts";
import type { Scope } from "../model/scope.ts";
import { bySeverity } from "../model/severity.ts";
import { Identity } from "../present/identity.ts";
import { about } from "../present/redact.ts";
import type { KeptFiles } from "../read/options.ts";
import type { Survey } from "../read/survey.ts";
import { severity, text } from "./fields.ts";

/** A process that was killed while it had the file makes the others wait for ten seconds, which no tool's answer should. */
const PATIENCE = 0.5 * SECOND;

export const Ended = z
  .object({
    resource: Identity,
    check: text.describe("Absent for a local-only resource."),
    severity,
    firstSeen: text,
    lastSeen: text,
    notice: text.describe("Why its details are withheld."),
  })
  .meta({ id: "Ended" });
export type Ended = z.output<typeof Ended>;

export interface Changes {
  changeOf(problem: Problem): "new" | "worse" | undefined;
  gone: Ended[];
  removed: Ended[];
  /** Why changes may be missing. */
  notice: string | undefined;
  /** Whether there was an earlier look to compare with. */
  hasBaseline: boolean;
  /** The number of this look. Absent if it saw no resource, or could not be stored. */
  look: number | undefined;
}

export interface Period {
  from: number;
  /** When this look began. */
  now: number;
  /** With this, the period begins after the look of that number, and not at `from`. */
  afterLook?: number | undefined;
  /** In milliseconds. */
  patience?: number;
}

/** Stores this look, and compares it with the earlier ones. It never throws, since an answer is worth more than its marks. */
export async function rememberChanges(survey: Survey, judgement: Judgement, period: Period): Promise<Changes> {
  const { memory: file } = survey.options.files;
  let result: Changes | undefined;
  const lookAt = (stored: string): string => {
    const earlier = parseMemory(stored);
    const memory = earlier ?? emptyMemory();
    const look = new Look(memory, survey, judgement, period.now);
    look.remember();
    const { hasBaseline } = look;
    const number = seesFleet(judgement.scope) ? memory.looks : undefined;
    const damaged = earlier
      ? undefined
      : "The memory of earlier looks was damaged, and begins anew, so nothing is marked as new.";
    const notice = look.isOverfull ? `Only ${MAX_FAULTS} faults are remembered, so changes may be missing.` : damaged;
    result = { ...compare(memory, judgement, period), notice, hasBaseline, look: number };
    return JSON.stringify(memory);
  };
  const storing = file.change(lookAt).then(() => "stored", causeOf);
  const outcome = (await survey.clock.within(storing, period.patience ?? PATIENCE)) ?? "another process has it";
  if (outcome === "stored" && result) return result;

  // What cannot be written may still be read, as on a full disk.
  try {
    lookAt(file.read());
  } catch {}
  const notice = `The memory of earlier looks cannot be kept (${outcome}), so what is new, worse or gone may be missing or repeated.`;
  return { ...(result ?? NO_CHANGES), notice, look: undefined };
}

const NO_CHANGES = { changeOf: () => undefined, gone: [], removed: [], hasBaseline: false };

/** Gives `undefined` if the memory cannot be read. `scope` is what the user typed, since Pulse may be down. */
export function readTold({ memory: file }: KeptFiles, scope: string): Told | undefined {
  try {
    return parseMemory(file.read())?.told[digestOf(scope)];
  } catch {
    return undefined;
  }
}

/** Call this once the changes are out, so that a run which dies before that loses none. */
export function markTold({ memory: file }: KeptFiles, scope: string, told: Told): Promise<void> {
  const scopeKey = digestOf(scope);
  return file.change((stored) => {
    const memory = parseMemory(stored) ?? emptyMemory();
    const others = Object.entries(memory.told).filter(([key]) => key !== scopeKey);
    return JSON.stringify({ ...memory, told: Object.fromEntries([[scopeKey, told], ...others].slice(0, MAX_SCOPES)) });
  });
}

function compare(
  { faults, looks }: Memory,
  { scope }: Judgement,
  { from, afterLook }: Period,
): Pick<Changes, "changeOf" | "gone" | "removed"> {
  const isRecent = (moment: Moment | undefined): boolean =>
    moment !== undefined &&
    (afterLook === undefined ? moment.at >= from || moment.look === looks : moment.look > afterLook);

  const changeOf: Changes["changeOf"] = (problem) => {
    if (problem.members) {
      const changes = problem.members.map(changeOf);
      return changes.every((change) => change === "new") ? "new" : changes.some(Boolean) ? "worse" : undefined;
    }
    if (problem.state === "accepted") return undefined;
    const [own, ...joined] = faultsOf(problem).map(({ handle }) => faults[handle]);
    // Hearing that a host is back, nobody would expect that one of its guests is still down.
    const isLeftBehind = isRecent(faults[own?.wasPartOf ?? ""]?.gone);
    if ((isRecent(own?.new) || isLeftBehind) && !isSetAside(problem)) return "new";
    const hasWorsened = [own, ...joined].some((fault) => isRecent(fault?.worse));
    return hasWorsened || (!isSetAside(problem) && joined.some((fault) => isRecent(fault?.new))) ? "worse" : undefined;
  };

  const { inventory } = scope;
  const ended = (how: "gone" | "removed"): Ended[] =>
    Object.values(faults)
      .filter((fault) => isRecent(fault[how]) && !fault.partOf)
      .filter(({ resourceId, hostId }) => scope.includes(inventory.get(resourceId) ?? inventory.get(hostId)))
      .sort(bySeverity)
      .map((fault) => toEnded(fault, scope));
  return { changeOf, gone: ended("gone"), removed: ended("removed") };
}

function toEnded(fault: Remembered, { inventory }: Scope): Ended {
  const { resourceId: id, name, hostId, severity, firstSeen, lastSeen } = fault;
  const resource = inventory.get(id);
  const check = resource && !isShown(resource) ? undefined : checkOf(fault, undefined)?.id;
  const privacy = resource?.privacy ?? (check ? "shown" : "local-only");
  const host = inventory.get(hostId)?.name;
  return {
    resource: { ...about({ privacy, id }), id, name: resource?.name ?? name, host },
    check,
    severity,
    firstSeen: isoSeconds(firstSeen),
    lastSeen: isoSeconds(lastSeen),
  };
}
