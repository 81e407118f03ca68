import type { Clock } from "../../base/clock.ts";
import { cancelled, type Failure, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import { withQuery } from "../../pulse/http/route.ts";
import type { Limits, Listing, Loss, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { PagedRoute, Route } from "../../pulse/monitoring/lenient.ts";
import { type Disclosure, shorten } from "../present/redact.ts";
import type { FleetOptions } from "./options.ts";
import { SHARE_FOR, type SharedReads, type Sharing } from "./shared-reads.ts";

const MAX_UNCHECKED = 8;
const MAX_LENGTH = 200;
/** In milliseconds. It keeps a very large list from being read so often that it takes half a minute's requests. */
const KEEP_PER_ROW = 5;

/** Something that could not be read this time. */
export interface Unchecked {
  what: string;
  why: string;
}

/** The reads for one answer, under one deadline. What fails is noted, so that the rest of the answer still comes. */
export class Survey {
  readonly clock: Clock;
  readonly api: MonitoringApi;
  readonly disclosure: Disclosure;
  /** When the oldest of its reads was made, since a read may come from an earlier call. */
  asOf: number;
  private readonly notes: Unchecked[] = [];
  private readonly standingLimits = new Set<string>();
  private firstFailure: Failure | undefined;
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
    return this.attempt(what, this.get(route, query));
  }

  /** Reads up to `maxPages` of a list, and leaves it to the caller to say if there were more. */
  getPages<Row>(route: PagedRoute<Row>, query: JsonObject, maxPages: number, bulk = false): Promise<Listing<Row>> {
    return this.share({
      key: `${withQuery(route.path, query)} ${maxPages} pages of ${route.pageSize}`,
      read: (limits) => this.api.list(route, query, maxPages, { ...limits, bulk }),
      keepFor: ({ rows, failure }) => keepListFor(rows.length, failure),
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
    const listing = await this.attempt(what, this.getPages(route, query, maxPages, bulk));
    if (listing?.cut) this.note(what, listing.cut);
    return listing;
  }

  /** Gives `undefined` if `work` fails, and notes that `what` is unchecked. */
  async attempt<Value>(what: string, work: Promise<Value>): Promise<Value | undefined> {
    try {
      const value = await work;
      this.hasReadAnything = true;
      return value;
    } catch (error) {
      if (this.limits.signal?.aborted) throw cancelled();
      const failure = toFailure(error);
      this.firstFailure ??= failure;
      this.note(what, failure.message);
      return undefined;
    }
  }

  note(what: string, why: string): void {
    this.notes.push({ what, why: shorten(why, MAX_LENGTH) });
  }

  private noteLoss({ path, rows, times }: Loss): void {
    const counted = (count: number, noun: string): string[] =>
      count > 0 ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : [];
    const lost = [...counted(rows, "row"), ...counted(times, "timestamp")].join(" and ");
    this.note(`${lost} of ${path}`, "Pulse sent that in a form that could not be read. The rest was read.");
  }

  /** For a standing limit, which trying again will not lift. It does not make an answer incomplete. */
  noteNotCovered(sentence: string): void {
    this.standingLimits.add(shorten(sentence, MAX_LENGTH));
  }

  notCovered(): string[] | undefined {
    return unlessEmpty([...this.standingLimits].sort());
  }

  /** What was noted, for the answer. Throws if nothing at all could be read, because that is no answer. */
  unchecked(): Unchecked[] | undefined {
    if (this.firstFailure && !this.hasReadAnything) throw this.firstFailure;
    const merged = mergeByReason(this.notes);
    const rest = merged.splice(MAX_UNCHECKED);
    if (rest.length > 0) merged.push({ what: listOfWhat(rest), why: "Each for a reason of its own." });
    return unlessEmpty(merged);
  }
}

/** Asking again at once helps after an error, but not after a limit, so a list that an error cut is not kept. */
export function keepListFor(rows: number, failure: Failure | undefined, atLeast = SHARE_FOR): number {
  const isCutByError = failure !== undefined && failure.code !== "rate_limited";
  return isCutByError ? 0 : Math.max(atLeast, rows * KEEP_PER_ROW);
}

/** One entry for each reason, which names all that the reason applies to. */
export function mergeByReason(notes: Unchecked[]): Unchecked[] {
  return [...groupBy(notes, ({ why }) => why)].map(([why, same]) => ({ what: listOfWhat(same), why }));
}

function listOfWhat(notes: Unchecked[]): string {
  return shorten(distinct(notes.flatMap(({ what }) => what.split(", "))).join(", "), MAX_LENGTH);
}
