import type { Clock } from "../base/clock.ts";
import { cancelled, type Failure, toFailure } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { distinct, groupBy, unlessEmpty } from "../base/lists.ts";
import { clip } from "../base/text.ts";
import { SECOND } from "../base/time.ts";
import type { Limits, Listing } from "../pulse/monitoring/api.ts";
import type { PagedRoute, Route } from "../pulse/monitoring/lenient.ts";
import { Inventory } from "./inventory.ts";
import { type LookUpOptions, lookUp } from "./look-up.ts";
import type { Monitor, Stocktaking } from "./monitor.ts";
import { Presenter } from "./presenter.ts";
import type { Resource } from "./resource.ts";

/** Clients give up on a call after about 60 s. */
const TIME_LIMIT = 40 * SECOND;
const MAX_GAPS = 8;

/** Something that an answer could not check. */
export interface Gap {
  what: string;
  why: string;
}

/** The reading of Pulse for one answer. What fails is noted, so that the rest of the answer still comes. */
export class Survey {
  readonly clock: Clock;
  readonly show: Presenter;
  readonly limits: Limits;
  private readonly gaps: Gap[] = [];
  private firstFailure: Failure | undefined;
  private learntAnything = false;
  private stock: Promise<Stocktaking> | undefined;
  private taking: Promise<Inventory> | undefined;

  constructor(
    readonly monitor: Monitor,
    signal: AbortSignal | undefined,
  ) {
    this.clock = monitor.clock;
    this.show = new Presenter(monitor.options.revealAddresses, monitor.clock);
    this.limits = { signal, deadline: this.clock.monotonic() + TIME_LIMIT };
  }

  /** Reads what an answer cannot do without. */
  get<Value>(route: Route<Value>, query: JsonObject = {}): Promise<Value> {
    return this.monitor.api.get(route, query, this.limits);
  }

  /** Gives `undefined` for a failure, and notes that `what` is unchecked. */
  async attempt<Value>(what: string, work: Promise<Value>): Promise<Value | undefined> {
    try {
      const value = await work;
      this.learntAnything = true;
      return value;
    } catch (error) {
      if (this.limits.signal?.aborted) throw cancelled();
      const failure = toFailure(error);
      this.firstFailure ??= failure;
      this.note(what, failure.message);
      return undefined;
    }
  }

  read<Value>(what: string, route: Route<Value>, query: JsonObject = {}): Promise<Value | undefined> {
    return this.attempt(what, this.get(route, query));
  }

  async list<Row>(
    what: string,
    route: PagedRoute<Row>,
    query: JsonObject,
    maxPages: number,
    bulk = false,
  ): Promise<Listing<Row> | undefined> {
    const listing = await this.attempt(what, this.monitor.api.list(route, query, maxPages, { ...this.limits, bulk }));
    if (listing?.cut) this.note(what, listing.cut);
    return listing;
  }

  /** Every resource, as far as they can be read. `whole` says whether they could. */
  inventory(): Promise<Inventory> {
    this.stock ??= this.monitor.stocktaking(this.limits.signal);
    this.taking ??= this.attempt("resources", this.stock).then((taken) => {
      if (taken?.cut) this.note("resources", taken.cut);
      return taken?.inventory ?? new Inventory([], false, this.clock.now());
    });
    return this.taking;
  }

  /** For an answer that is nothing without resources: it throws if none could be read. */
  async requireInventory(): Promise<Inventory> {
    const inventory = await this.inventory();
    await this.stock;
    return inventory;
  }

  /** The one resource that an id, a name, a host name or a VMID means. */
  async resolve(given: string, options: LookUpOptions = {}): Promise<Resource> {
    const resource = await lookUp(this, given, options);
    this.learntAnything = true;
    return resource;
  }

  /** The resource that a question is about, if it names one, and the inventory with that resource in it. */
  async scope(
    given: string | undefined,
    options: LookUpOptions = {},
  ): Promise<{ only: Resource | undefined; inventory: Inventory }> {
    const inventory = await this.inventory();
    const only = given === undefined ? undefined : await this.resolve(given, { ...options, fresh: true });
    if (!only || (inventory.whole && inventory.get(only.id) === only)) return { only, inventory };
    const others = inventory.all.filter(({ id }) => id !== only.id);
    return { only, inventory: new Inventory([...others, only], inventory.whole, inventory.asOf) };
  }

  note(what: string, why: string): void {
    this.gaps.push({ what, why: this.show.text(why, 200) });
  }

  /** What was noted, for the answer. Throws if nothing at all could be read: that is no answer. */
  unchecked(): Gap[] | undefined {
    if (this.firstFailure && !this.learntAnything) throw this.firstFailure;
    const gaps = [...groupBy(this.gaps, ({ why }) => why)].map(([why, same]) => ({
      what: clip(distinct(same.map(({ what }) => what)).join(", "), 200),
      why,
    }));
    const rest = gaps.splice(MAX_GAPS).map(({ what }) => what);
    if (rest.length > 0) gaps.push({ what: clip(rest.join(", "), 200), why: "Each for a reason of its own." });
    return unlessEmpty(gaps);
  }
}
