// Brings the memory up to date with one look at the fleet.

import { distinct, unlessEmpty } from "../../base/lists.ts";
import { DAY, HOUR } from "../../base/time.ts";
import { CHECKS } from "../checks/catalogue.ts";
import type { Check } from "../checks/check.ts";
import { isNotable } from "../checks/symptom.ts";
import { WHOLE_FLEET } from "../kept/accepted-file.ts";
import type { Memory, Moment, Remembered } from "../kept/memory-file.ts";
import { digestOf } from "../kept/memory-file.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { freeText } from "../present/redact.ts";
import type { Survey } from "../read/survey.ts";
import { resourceOrGroup } from "./accepted.ts";
import { type Fault, faultsOf, isWorse, seal } from "./faults.ts";
import type { Judgement } from "./judge.ts";
import { CONDITIONS, conditionsOf, keepsDown, SCOPE_CONDITIONS } from "./passed.ts";
import { handleOf, isSetAside, type Problem } from "./problem.ts";

export const MAX_FAULTS = 10_000;
export const MAX_SCOPES = 100;
const MAX_ALERTS = 5;
const KEEP_ENDED = 30 * DAY;
const KEEP_UNSEEN = 90 * DAY;
/** A crash loop is critical while it restarts, and less so in between. That is not getting worse each time. */
const LEAST_TIME_TO_IMPROVE = 6 * HOUR;

export function seesFleet({ inventory }: Scope): boolean {
  return inventory.all.length > 0;
}

function keyOfScope({ resource }: Scope): string {
  return resource?.id ?? WHOLE_FLEET;
}

/** The check of a remembered fault. Absent if the resource's privacy has changed since, or the check is no more. */
export function checkOf({ check }: Remembered, resource: Resource | undefined): Check | undefined {
  return CHECKS.find(({ id }) => check === asStored(id, resource));
}

function asStored(detail: string, resource: Resource | undefined): string {
  return resource && !isShown(resource) ? seal(detail, resource) : detail;
}

function alertsOf({ symptoms }: Fault): string[] {
  return distinct(symptoms.map(({ alert }) => alert?.id))
    .slice(0, MAX_ALERTS)
    .map(digestOf);
}

/** A topic names the filesystem only if the resource has several. */
function mountOf({ topic, resource }: Fault): string | undefined {
  if (topic.check !== "space.low" || !resource) return undefined;
  const { filesystems } = resource;
  const filesystem = filesystems.length === 1 ? filesystems[0] : filesystems.find(({ mount }) => mount === topic.part);
  return filesystem && storedMount(filesystem.mount, resource);
}

function storedMount(mount: string | undefined, resource: Resource): string {
  return asStored(digestOf(`${resource.id} ${mount}`), resource);
}

/** For a local-only resource, even the lack of a mount would say what kind of fault it is. */
function noMount(storedCheck: string, resource: Resource | undefined): string | undefined {
  return resource && !isShown(resource) ? seal(storedCheck, resource) : undefined;
}

export class Look {
  private readonly moment: Moment;
  private readonly present = new Set<string>();
  private readonly downIds = new Set<string | undefined>();
  private readonly arrived: Fault[] = [];
  /** While Pulse does not list an alert's resource, as when it restarts, that alert has another handle. */
  private readonly knownAlerts: Set<string>;
  private readonly openAlerts: Set<string>;
  private readonly handlesByMount = new Map<string, string>();
  /** Set if some faults found no room in the memory. */
  isOverfull = false;
  /** Whether an earlier look took in all of this scope. The first is the baseline, and marks nothing. */
  readonly hasBaseline: boolean;

  /** `at` is when the look began. */
  constructor(
    private readonly memory: Memory,
    private readonly survey: Survey,
    private readonly judgement: Judgement,
    at: number,
  ) {
    this.moment = { at, look: memory.looks + 1 };
    this.knownAlerts = new Set(Object.values(memory.faults).flatMap(({ gone, alerts = [] }) => (gone ? [] : alerts)));
    this.openAlerts = new Set(judgement.alerts?.open.map(({ id }) => digestOf(id)));
    for (const [handle, { mount, gone }] of Object.entries(memory.faults))
      if (mount && !gone) this.handlesByMount.set(mount, handle);
    this.hasBaseline = [WHOLE_FLEET, keyOfScope(judgement.scope)].some((key) => memory.baselines.includes(key));
  }

  remember(): void {
    const { memory } = this;
    const { scope, problems } = this.judgement;
    memory.looks = this.moment.look;
    let room = MAX_FAULTS - this.forgetOld();
    // An answer about one resource also lists its minor faults, which no look at the fleet would find again.
    for (const problem of problems.filter(({ symptoms }) => symptoms.some(isNotable))) {
      for (const fault of faultsOf(problem)) {
        if (memory.faults[fault.handle] || room-- > 0) this.see(fault, problem);
        else this.isOverfull = true;
      }
    }
    for (const [handle, earlier] of Object.entries(memory.faults))
      if (!this.present.has(handle) && !earlier.gone && !earlier.removed) this.miss(handle, earlier);
    // A look that saw nothing of the fleet would make all of it new to the next.
    if (seesFleet(scope) && !memory.baselines.includes(WHOLE_FLEET))
      memory.baselines = [...new Set([keyOfScope(scope), ...memory.baselines])].slice(0, MAX_SCOPES);
  }

  /** Gives the number of faults that are left. What has ended gives way early where room is short. */
  private forgetOld(): number {
    const faults = Object.entries(this.memory.faults);
    const keepEnded = faults.length > 0.9 * MAX_FAULTS ? DAY : KEEP_ENDED;
    const kept = faults.filter(([, { gone, removed, lastSeen }]) => {
      const ended = gone ?? removed;
      return ended ? this.moment.at - ended.at < keepEnded : this.moment.at - lastSeen < KEEP_UNSEEN;
    });
    this.memory.faults = Object.fromEntries(kept);
    return kept.length;
  }

  private see(fault: Fault, problem: Problem): void {
    const { handle } = fault;
    this.present.add(handle);
    if (keepsDown(fault)) this.downIds.add(fault.resource?.id);
    this.followMount(fault);
    const stored = this.memory.faults[handle];
    if (stored?.gone && this.isOvertaken(stored.gone.at)) return;
    this.memory.faults[handle] =
      stored && !stored.gone ? this.seenAgain(stored, fault, problem) : this.firstSeen(fault, problem);
  }

  /** A filesystem's fault gets another handle when its resource goes from one filesystem to several, or back. */
  private followMount(fault: Fault): void {
    const { faults } = this.memory;
    const mount = mountOf(fault);
    const earlierHandle = mount && this.handlesByMount.get(mount);
    if (!earlierHandle || this.present.has(earlierHandle) || !faults[earlierHandle]) return;
    faults[fault.handle] = faults[earlierHandle];
    delete faults[earlierHandle];
  }

  private firstSeen(fault: Fault, problem: Problem): Remembered {
    const { severity, errors } = fault;
    const { asOf } = this.survey;
    const facts = this.factsOf(fault, problem);
    this.arrived.push(fault);
    const level = { severity, errors, worstSeen: asOf };
    const isKnown = fault.symptoms.every(({ alert }) => alert && this.knownAlerts.has(digestOf(alert.id)));
    const change = this.wasLookedAt(fault.resource) && !isKnown ? { new: this.moment } : {};
    return { ...facts, ...level, ...change, firstSeen: asOf, lastSeen: asOf };
  }

  private seenAgain(stored: Remembered, fault: Fault, problem: Problem): Remembered {
    const { severity, errors } = fault;
    const { asOf } = this.survey;
    const facts = this.factsOf(fault, problem);
    const hasWorsened = isWorse(fault, stored);
    const wasAllChecked = this.judgement.scope.includes(fault.resource) && this.haveChecksRun(stored, fault.resource);
    const hasImproved = wasAllChecked && asOf - stored.worstSeen > LEAST_TIME_TO_IMPROVE;
    const isLevelCurrent = hasWorsened || hasImproved || !isWorse(stored, fault);
    // A look that could not read the alerts does not know that a suppression has ended.
    const mayBeSuppressed = stored.setAside === "suppressed" && !this.judgement.alerts?.whole;
    const setAside = facts.setAside ?? (mayBeSuppressed ? stored.setAside : undefined);
    const isBack = stored.setAside !== undefined && !setAside && !facts.partOf;
    const isBackAsItWas = isBack && !hasWorsened && (problem.cameBack ?? "ended") === "ended";
    // This look has found it, so the scopes of its token are enough.
    const scopes = SCOPE_CONDITIONS.map((name) => asStored(name, fault.resource));
    const stillNeeded = stored.conditions.filter((name) => !scopes.includes(name));
    return {
      ...stored,
      ...facts,
      mount: facts.mount ?? stored.mount,
      setAside,
      wasPartOf: stored.partOf ?? stored.wasPartOf,
      alerts: facts.alerts ?? stored.alerts,
      conditions: wasAllChecked ? facts.conditions : distinct([...stillNeeded, ...facts.conditions]),
      ...(isLevelCurrent && { severity, errors, worstSeen: asOf }),
      ...(isBackAsItWas ? { new: this.moment } : (hasWorsened || isBack) && { worse: this.moment }),
      // Its resource was only away, as it is while Pulse restarts. Whoever was told of that must hear of its return.
      ...(stored.removed && this.wasTold(stored.removed) && { new: this.moment }),
      removed: undefined,
      lastSeen: Math.max(asOf, Math.min(stored.lastSeen, this.survey.now)),
    };
  }

  private factsOf(
    fault: Fault,
    problem: Problem,
  ): Omit<Remembered, "severity" | "worstSeen" | "firstSeen" | "lastSeen"> {
    const { resource, topic, handle } = fault;
    const home = handleOf(problem);
    const host = resource && this.judgement.scope.inventory.hostOf(resource);
    const isUnlistedAndWithheld = !resource && !isShown(problem);
    return {
      check: isUnlistedAndWithheld ? "" : asStored(topic.check, resource),
      name: resource?.name ?? (problem.subject.name && String(freeText(problem.subject.name))),
      resourceId: resource?.id,
      hostId: resource && isShown(resource) ? host?.id : undefined,
      mount: mountOf(fault) ?? noMount(asStored(topic.check, resource), resource),
      partOf: home === handle ? undefined : home,
      conditions: conditionsOf(fault, this.survey, host).map((name) => asStored(name, resource)),
      alerts: unlessEmpty(alertsOf(fault)),
      setAside: isSetAside(problem) ? problem.state : undefined,
    };
  }

  /** For a fault that this look did not find. */
  private miss(handle: string, earlier: Remembered): void {
    const { scope } = this.judgement;
    const resource = scope.inventory.get(earlier.resourceId);
    // The parts of a problem come and go, as a crash loop's failing health check does, while the problem goes on.
    if (this.present.has(earlier.partOf ?? "") || this.isOvertaken(earlier.lastSeen)) return;
    const hasOpenAlert = earlier.alerts?.some((alert) => this.openAlerts.has(alert));
    if (earlier.resourceId && !resource) {
      if (!hasOpenAlert && this.isUnlistedForSure(earlier)) earlier.removed = this.moment;
      return;
    }
    if (!scope.includes(resource) || !scope.inventory.whole) return;
    // Muting a resource closes its alerts, whether or not it is well.
    if (resource && this.judgement.mutedIds.has(resource.id)) return;
    const check = checkOf(earlier, resource);
    if (hasOpenAlert || (earlier.check && !check) || this.isReplaced(check, resource))
      delete this.memory.faults[handle];
    else if (this.haveChecksRun(earlier, resource)) earlier.gone = this.moment;
  }

  private haveChecksRun({ check, conditions, mount }: Remembered, resource: Resource | undefined): boolean {
    // An agent leaves out a filesystem that hangs, or that has been unmounted.
    const needsMount = mount !== undefined && mount !== noMount(check, resource);
    if (needsMount && !resource?.filesystems.some((each) => storedMount(each.mount, resource) === mount)) return false;
    const isSealed = resource !== undefined && !isShown(resource);
    const names = isSealed
      ? [...CONDITIONS.keys()].filter((name) => conditions.includes(seal(name, resource)))
      : conditions;
    const host = resource && this.judgement.scope.inventory.hostOf(resource);
    const circumstances = { host, isDown: this.downIds.has(resource?.id) };
    return names.every((name) => CONDITIONS.get(name)?.(this.survey, resource, circumstances) ?? true);
  }

  /** Some checks keep quiet once another says more: a bad status gets a reason, and an old backup a failure. */
  private isReplaced(check: Check | undefined, resource: Resource | undefined): boolean {
    const saysMore = ({ topic }: Fault): boolean =>
      topic.check !== check?.id &&
      (check?.kind === "status" || (check?.kind === "backup" && /^backup\./.test(topic.check)));
    return (
      resource !== undefined && this.arrived.some((fault) => fault.resource?.id === resource.id && saysMore(fault))
    );
  }

  /** A resource is also missing from a list that was cut, and while Pulse cannot reach what reports it. */
  private isUnlistedForSure({ hostId }: Remembered): boolean {
    const { inventory, resource: asked } = this.judgement.scope;
    if (!inventory.whole || this.survey.whyUnread("resources")) return false;
    const host = inventory.get(hostId);
    if (host) return this.judgement.scope.includes(host) && !this.survey.isUnchecked("resources", host);
    return !asked && !this.survey.gaps.some(({ source, code }) => source === "resources" && code === "missing");
  }

  /** A report reads for minutes, in which another process may have stored something newer. */
  private isOvertaken(storedAt: number): boolean {
    return storedAt > this.survey.asOf && storedAt <= this.survey.now;
  }

  private wasTold({ look }: Moment): boolean {
    return Object.values(this.memory.told).some((told) => (told.look ?? 0) >= look);
  }

  private wasLookedAt(resource: Resource | undefined): boolean {
    if (this.hasBaseline) return true;
    const { scope } = this.judgement;
    const wholes = this.memory.baselines.flatMap((id) => resourceOrGroup(id, scope.inventory) ?? []);
    return resource !== undefined && wholes.some((whole) => scope.inventory.isWithin(resource, whole));
  }
}
