import type { Clock } from "../../base/clock.ts";
import { cancelled, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { unlessEmpty } from "../../base/lists.ts";
import { withQuery } from "../../pulse/http/route.ts";
import type { Limits, Listing, Loss, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { PagedRoute, Route } from "../../pulse/monitoring/lenient.ts";
import {
  type Gap,
  type GapCode,
  gapsBearingOn,
  type Limit,
  limitsBearingOn,
  type Question,
  type Source,
  type Unchecked,
} from "../model/gaps.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { namesOf } from "../present/figures.ts";
import type { Disclosure } from "../present/redact.ts";
import { listLimits, listUnchecked } from "../present/unchecked.ts";
import type { FleetOptions } from "./options.ts";
import { sourceOfRoute } from "./route-sources.ts";
import { SHARE_FOR, type SharedReads, type Sharing } from "./shared-reads.ts";

const MAX_UNCHECKED = 8;
const UNREAD: GapCode[] = ["failed", "cut", "unreadable"];
/** In milliseconds. It keeps a very large list from being read so often that it takes half a minute's requests. */
const KEEP_PER_ROW = 5;

/** The reads for one answer, under one deadline. What fails is noted, so that the rest of the answer still comes. */
export class Survey {
  readonly clock: Clock;
  readonly api: MonitoringApi;
  readonly disclosure: Disclosure;
  /** When the oldest of its reads was made, since a read may come from an earlier call. */
  asOf: number;
  /** What could not be checked this time. */
  readonly gaps: Gap[] = [];
  private readonly standingLimits: Limit[] = [];
  private hasReadAnything = false;

  constructor(
    readonly options: FleetOptions,
    readonly reads: SharedReads,
    readonly limits: Limits,
  ) {
    this.clock = options.clock;
    this.api = reads.api;
    this.disclosure = { addresses: options.revealAddresses, paths: options.revealAddresses, localOnly: false };
    this.asOf = this.now;
  }

  get now(): number {
    return this.clock.now();
  }

  /** Reads something once for all the calls in a row. Throws if it cannot be read. */
  async share<Value>(sharing: Sharing<Value>): Promise<Value> {
    if (this.limits.signal?.aborted) throw cancelled();
    const { value, askedAt, losses } = await this.reads.get(sharing, this.limits);
    for (const loss of losses) this.noteLoss(loss);
    if (!sharing.isPast) this.asOf = Math.min(this.asOf, askedAt);
    this.hasReadAnything = true;
    return value;
  }

  /** Reads a route that the answer cannot do without. */
  get<Value>(route: Route<Value>, query: JsonObject = {}): Promise<Value> {
    return this.share({ key: withQuery(route.path, query), read: (limits) => this.api.get(route, query, limits) });
  }

  /** Like `get`, but it asks Pulse now, whatever an earlier call has read. */
  async getFresh<Value>(route: Route<Value>, query: JsonObject = {}): Promise<Value> {
    const value = await this.api.get(route, query, { ...this.limits, onLoss: (loss) => this.noteLoss(loss) });
    this.hasReadAnything = true;
    return value;
  }

  /** Reads a route. If that fails, it notes that `what` is unchecked, and gives `undefined`. */
  read<Value>(what: string, route: Route<Value>, query: JsonObject = {}): Promise<Value | undefined> {
    return this.attempt({ source: sourceOfRoute(route.path), what }, this.get(route, query));
  }

  /** Reads up to `maxPages` of a list, and leaves it to the caller to say if there were more. */
  getPages<Row>(route: PagedRoute<Row>, query: JsonObject, maxPages: number, bulk = false): Promise<Listing<Row>> {
    return this.share<Listing<Row>>({
      key: `${withQuery(route.path, query)} ${maxPages} pages of ${route.pageSize}`,
      read: (limits, unfinished) => this.api.list(route, query, maxPages, { ...limits, bulk }, unfinished),
      keepFor: ({ rows }) => keepListFor(rows.length),
      failureOf: ({ failure }) => failure,
    });
  }

  /** Reads a list, and notes that `what` is unchecked if the list failed or was cut. */
  async list<Row>(
    what: string,
    route: PagedRoute<Row>,
    query: JsonObject,
    maxPages: number,
    bulk = false,
  ): Promise<Listing<Row> | undefined> {
    const subject = { source: sourceOfRoute(route.path), what };
    const listing = await this.attempt(subject, this.getPages(route, query, maxPages, bulk));
    if (listing?.cut) this.note({ ...subject, code: "cut", why: listing.cut, failure: listing.failure });
    return listing;
  }

  /** Gives `undefined` if `work` fails, and notes that `subject` is unchecked. */
  async attempt<Value>(
    subject: Pick<Gap, "source" | "what" | "resources">,
    work: Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      const value = await work;
      this.hasReadAnything = true;
      return value;
    } catch (error) {
      if (this.limits.signal?.aborted) throw cancelled();
      const failure = toFailure(error);
      this.note({ ...subject, code: "failed", why: failure.message, failure });
      return undefined;
    }
  }

  note(gap: Gap): void {
    this.gaps.push(gap);
  }

  /** For the words of a gap or a limit. In an answer about a host, a local-only resource's name would say where it runs. */
  namesOf(resources: Resource[], most?: number): string {
    const { scopeId, localOnly } = this.disclosure;
    const mayName = (each: Resource): boolean => localOnly || !scopeId || each.id === scopeId || isShown(each);
    const named = resources.filter(mayName);
    return namesOf(named.length < resources.length ? [...named, { name: "what is local-only" }] : named, most);
  }

  private noteLoss({ path, rows, times }: Loss): void {
    const counted = (count: number, noun: string): string[] =>
      count > 0 ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : [];
    const lost = [...counted(rows, "row"), ...counted(times, "timestamp")].join(" and ");
    const why = "Pulse sent that in a form that could not be read. The rest was read.";
    this.note({ source: sourceOfRoute(path), code: "unreadable", what: `${lost} of ${path}`, why });
  }

  /** For a standing limit, which trying again will not lift. It does not make an answer incomplete. */
  noteNotCovered(sentence: string, about: Omit<Limit, "sentence"> = {}): void {
    this.standingLimits.push({ ...about, sentence });
  }

  /** Why some of a source is not at hand, if that is so: its read failed, was cut, or held unreadable rows. */
  whyUnread(source: Source): Gap | undefined {
    return this.gaps.find((gap) => gap.source === source && UNREAD.includes(gap.code));
  }

  /**
   * Whether a gap or a standing limit keeps this source from speaking for a resource or, without one, for all.
   * A source that nobody asked for has neither.
   */
  isUnchecked(source: Source, resource?: Pick<Resource, "id">): boolean {
    return [...this.gaps, ...this.standingLimits].some(
      (each) =>
        each.source === source && (!resource || !each.resources || each.resources.some(({ id }) => id === resource.id)),
    );
  }

  notCovered(question: Question = {}): string[] | undefined {
    return listLimits(limitsBearingOn(question, this.standingLimits));
  }

  /** The gaps, for the answer. Throws if nothing at all could be read, because that is no answer. */
  unchecked(question: Question = {}): Unchecked[] | undefined {
    const failure = this.gaps.find(({ code }) => code === "failed")?.failure;
    if (failure && !this.hasReadAnything) throw failure;
    return unlessEmpty(listUnchecked(gapsBearingOn(question, this.gaps), MAX_UNCHECKED));
  }
}

export function keepListFor(rows: number, atLeast = SHARE_FOR): number {
  return Math.max(atLeast, rows * KEEP_PER_ROW);
}
