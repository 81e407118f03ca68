import type { Clock } from "../base/clock.ts";
import { RecentMap } from "../base/recent-map.ts";
import { MINUTE, SECOND } from "../base/time.ts";
import { MonitoringApi } from "../pulse/monitoring/api.ts";
import { RESOURCES } from "../pulse/monitoring/resources.ts";
import type { FleetOptions } from "./fleet.ts";
import type { Level } from "./forecast.ts";
import { Inventory } from "./inventory.ts";
import { toResource } from "./resource.ts";
import { SharedRead } from "./shared-read.ts";
import { Survey } from "./survey.ts";

const MAX_PAGES = 200;
const READ_TIME = 25 * SECOND;
const MIN_KEEP = 30 * SECOND;
/** So that reading a very large fleet again and again takes under half of a minute's requests. */
const KEEP_PER_RESOURCE = 5;

export interface Stocktaking {
  inventory: Inventory;
  cut: string | undefined;
  /** On the monotonic clock. */
  keepUntil: number;
}

/** What the insight tools share between calls: the pace of their requests, and one recent inventory. */
export class Monitor {
  readonly api: MonitoringApi;
  readonly clock: Clock;
  /** By resource id. The past does not change, so a write or an event need not drop it. */
  readonly storeHistories: RecentMap<Level[]>;
  private latest: SharedRead<Stocktaking> | undefined;

  constructor(readonly options: FleetOptions) {
    this.clock = options.clock;
    this.api = this.newApi();
    this.storeHistories = new RecentMap(5000, { clock: options.clock, maxAge: 10 * MINUTE });
  }

  /** Each has an allowance of its own. */
  newApi(): MonitoringApi {
    return new MonitoringApi(this.options.http, this.clock);
  }

  survey(signal: AbortSignal | undefined): Survey {
    return new Survey(this, signal);
  }

  forget(): void {
    this.latest = undefined;
  }

  /** The inventory, if one is at hand that is still good. */
  get kept(): Inventory | undefined {
    const { inventory, keepUntil = 0 } = this.latest?.value ?? {};
    return this.clock.monotonic() < keepUntil ? inventory : undefined;
  }

  stocktaking(signal: AbortSignal | undefined): Promise<Stocktaking> {
    if (!this.latest || this.latest.spent || (this.latest.value && !this.kept))
      this.latest = new SharedRead((shared) => this.takeStock(shared), this.clock);
    return this.latest.wait(signal);
  }

  private async takeStock(signal: AbortSignal): Promise<Stocktaking> {
    const asOf = this.clock.now();
    const limits = { signal, deadline: this.clock.monotonic() + READ_TIME };
    const { rows, cut, failure } = await this.api.list(RESOURCES, {}, MAX_PAGES, limits);
    // Asking again at once helps after an error, but not after a limit.
    const keep = failure && failure.code !== "rate_limited" ? 0 : Math.max(MIN_KEEP, rows.length * KEEP_PER_RESOURCE);
    return {
      inventory: new Inventory(rows.map(toResource), !cut, asOf),
      cut,
      keepUntil: this.clock.monotonic() + keep,
    };
  }
}
