import { Failure } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { STATUS_CHANGED } from "../pulse/events/event.ts";
import { type Limits, MonitoringApi } from "../pulse/monitoring/api.ts";
import type { AfterAction } from "./answers/after-action.ts";
import type { AlertCounts } from "./answers/alert-counts.ts";
import type { Guest } from "./answers/guests-of.ts";
import type { Resolved } from "./model/names.ts";
import { type ActionRun, RecentActions } from "./model/recent-actions.ts";
import { redact } from "./present/redact.ts";
import { limitsOf, withinLimits } from "./read/deadline.ts";
import type { FleetOptions, KeptFiles } from "./read/options.ts";
import { outdatedByEvent, outdatedByWrite } from "./read/outdated.ts";
import { SharedReads } from "./read/shared-reads.ts";
import { Survey } from "./read/survey.ts";
import { ContextLookUp } from "./resolve/context-look-up.ts";

export interface Asking extends Pick<Limits, "isPoller" | "waitForAllowance"> {
  signal?: AbortSignal | undefined;
  /** In milliseconds, for a caller that has less or more time than a tool's call usually does. */
  timeLimit?: number;
  /** Each route is read once for this answer, however long it takes. No write, event or age drops a read. */
  keepReads?: boolean;
}

export interface ResolveOptions extends Asking {
  /** A write needs an exact match. A read may go to the one name that contains the text. */
  exact?: boolean | undefined;
}

/** The way in to the model of the fleet, and the only way out of it. */
export class Fleet {
  private readonly reads: SharedReads;

  constructor(private readonly options: FleetOptions) {
    const { http, clock } = options;
    this.reads = new SharedReads(new MonitoringApi(http, clock), new RecentActions(clock), clock);
  }

  /** Works out one answer, and takes out of it what must not leave. An error's details are redacted too. */
  async answer<Answer>(asking: Asking, work: (survey: Survey) => Promise<Answer>): Promise<Answer> {
    return (await this.answerWithView(asking, work)).body;
  }

  /** The same, and the answer in a person's words, for a view. Both withhold the same. */
  async answerWithView<Answer>(
    asking: Asking,
    work: (survey: Survey) => Promise<Answer>,
  ): Promise<{ body: Answer; forView(): Answer }> {
    const survey = this.survey(asking);
    try {
      const answer = await work(survey);
      const forView = (): Answer => redact(answer, { ...survey.disclosure, isPerson: true });
      return { body: redact(answer, survey.disclosure), forView };
    } catch (error) {
      if (error instanceof Failure) error.info.details &&= redact(error.info.details, survey.disclosure);
      throw error;
    }
  }

  /** Begins the reading for one answer. What comes of it is not redacted yet, so most callers want `answer`. */
  survey({ signal, timeLimit, isPoller, waitForAllowance, keepReads = false }: Asking = {}): Survey {
    const { clock } = this.options;
    // A caller that waits must not be handed a list that another caller gave up on, nor hold that caller up.
    const readsAlone = keepReads || waitForAllowance !== undefined;
    const reads = readsAlone ? new SharedReads(this.reads.api, this.actions, clock, keepReads) : this.reads;
    return new Survey(this.options, reads, { ...limitsOf(clock, signal, timeLimit), isPoller, waitForAllowance });
  }

  /** The one resource that an id, a name, a host name or a VMID means. Throws with the candidates if several do. */
  resolve(given: string, how: ResolveOptions = {}): Promise<Resolved> {
    const { clock, insights } = this.options;
    if (!insights) {
      const limits = limitsOf(clock, how.signal, how.timeLimit);
      return withinLimits(new ContextLookUp(this.options, how).find(given), clock, limits);
    }
    return this.answer(how, async (survey) => {
      const { lookUp } = await import("./resolve/look-up.ts");
      const { id, name } = await lookUp(survey, given, { exact: how.exact, orUnread: true });
      return { id, name };
    });
  }

  /** What runs on a host now. Throws unless all of it could be listed. */
  async guestsOf(hostId: string, asking: Asking): Promise<Guest[]> {
    const { guestsOf } = await import("./answers/guests-of.ts");
    return this.answer(asking, (survey) => guestsOf(survey, hostId));
  }

  /** Counts the unresolved alerts, with or without `--insights`. Throws if they cannot be read. */
  async countAlerts(asking: Asking, overview?: Promise<JsonObject[]>): Promise<AlertCounts> {
    const { countAlerts } = await import("./answers/alert-counts.ts");
    const survey = this.survey(asking);
    const counts = await countAlerts(survey, overview);
    return { ...counts, unchecked: redact(counts.unchecked, survey.disclosure) };
  }

  /** The resource above this one whose maintenance window covers it now, if there is one. */
  async coveredBy(id: string, asking: Asking): Promise<Resolved | undefined> {
    const { readCoveringAncestor } = await import("./read/maintenance.ts");
    return this.answer(asking, (survey) => readCoveringAncestor(survey, id));
  }

  /** If `state` mutes a resource, says which of its alerts stay open. It never throws, since the write is made. */
  async alertsLeftOpen(id: string, state: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (!this.options.insights) return undefined;
    const { alertsLeftOpen, TIME_AFTER_WRITE } = await import("./answers/alerts-left-open.ts");
    const asking = { signal, timeLimit: TIME_AFTER_WRITE };
    return this.answer(asking, (survey) => alertsLeftOpen(survey, id, state)).catch(() => undefined);
  }

  get files(): KeptFiles {
    return this.options.files;
  }

  /** The actions of this process. An answer says so if it rests on a reading from before one of them. */
  get actions(): RecentActions {
    return this.reads.actions;
  }

  /** Judges a resource by a reading that is newer than an action. With `onWait`, it waits for one. */
  async afterAction(run: ActionRun, asking: Asking, onWait?: () => void): Promise<AfterAction> {
    const { afterAction } = await import("./answers/after-action.ts");
    return this.answer(asking, (survey) => afterAction(survey, run, onWait));
  }

  /** The same for an action that ended a while ago. */
  async inHindsight(run: ActionRun, asking: Asking): Promise<AfterAction> {
    const { inHindsight } = await import("./answers/after-action.ts");
    return this.answer(asking, (survey) => inHindsight(survey, run));
  }

  /** Drops the reads that a write to this path may have changed. */
  forgetAfterWrite(path: string): void {
    for (const outdated of outdatedByWrite(path)) this.reads.forget(outdated);
  }

  /** Drops the reads that an event of this kind, about this resource, shows to be out of date. */
  forgetAfterEvent(kind: string, resourceId?: string): void {
    if (kind === STATUS_CHANGED && resourceId) this.reads.changedResources.add(resourceId);
    this.reads.forget(...outdatedByEvent(kind));
  }

  /** Drops all that was read of the present. */
  forget(): void {
    this.reads.forget();
  }
}
