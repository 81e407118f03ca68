import { setMaxListeners } from "node:events";
import type { Clock } from "../../base/clock.ts";
import type { Failure } from "../../base/failure.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { Limits, Loss, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { RecentActions } from "../model/recent-actions.ts";
import { withinLimits } from "./deadline.ts";

/** How long the calls in a row share a read, unless a write or an event outdates it first. Pulse polls every 10 s. */
export const SHARE_FOR = 15 * SECOND;
/** The oldest read is dropped beyond this many. Most of them would be the histories of single stores. */
const MAX_READS = 5000;
/** A read that a rate limit has cut is carried on only while its beginning is younger than this. */
const CARRY_ON_WITHIN = 3 * MINUTE;

export interface Sharing<Value> {
  /** What is read. It begins with the route's path, and callers with the same key share one read. */
  key: string;
  /** `unfinished` is what an earlier read had when a rate limit cut it. */
  read(limits: Limits, unfinished?: Value): Promise<Value>;
  /** What cut a read short, if anything did. */
  failureOf?(value: Value): Failure | undefined;
  /** In milliseconds. By default, `SHARE_FOR`. */
  keepFor?(value: Value): number;
  /** The past does not change, so a write or an event need not drop it. */
  isPast?: boolean;
}

export interface Shared<Value> {
  value: Value;
  /** When it was asked for, in milliseconds since the epoch. */
  askedAt: number;
  /** What had to be left out of it, which every answer that uses it must say. */
  losses: Loss[];
}

interface Slot {
  reading: Promise<Shared<unknown>>;
  result: Shared<unknown> | undefined;
  /** On the monotonic clock. */
  keepUntil: number;
  /** Set if a rate limit has cut it: until when a later read may go on from it. */
  carryOnUntil?: number | undefined;
  isPast: boolean;
  waiting: number;
  stop: AbortController;
}

/** What the calls of one process have in common: the pace of their requests to Pulse, and what they read lately. */
export class SharedReads {
  /** The ids of the resources that Pulse has said have changed since the inventory was read. */
  readonly changedResources = new Set<string>();
  private readonly slots = new Map<string, Slot>();

  constructor(
    readonly api: MonitoringApi,
    readonly actions: RecentActions,
    private readonly clock: Clock,
    /** Set for the reads of one long run, which never grow too old for it. */
    private readonly keepsAll = false,
  ) {}

  /** A read that several calls wait for goes on until the last of them has left. A failure is never kept. */
  async get<Value>(sharing: Sharing<Value>, limits: Limits): Promise<Shared<Value>> {
    const slot = this.usable(sharing.key) ?? this.begin(sharing, limits);
    if (slot.result) return slot.result as Shared<Value>;
    slot.waiting++;
    try {
      // The read ends at the deadline itself, and the extra moment lets it hand over the pages that it has.
      const patience = { ...limits, deadline: limits.deadline + SECOND };
      return (await withinLimits(slot.reading, this.clock, patience)) as Shared<Value>;
    } finally {
      if (--slot.waiting === 0 && !slot.result) {
        slot.stop.abort();
        this.drop(sharing.key, slot);
      }
    }
  }

  /** What was read under `key`, if it is at hand and still good. */
  peek<Value>(key: string): Value | undefined {
    return this.usable(key)?.result?.value as Value | undefined;
  }

  /** Drops the reads of the routes whose paths begin with one of these, or with none given, of all routes. */
  forget(...paths: string[]): void {
    const isMeant = (key: string): boolean => paths.length === 0 || paths.some((path) => key.startsWith(path));
    for (const [key, slot] of this.slots) if (!slot.isPast && isMeant(key)) this.slots.delete(key);
  }

  private usable(key: string): Slot | undefined {
    const slot = this.slots.get(key);
    return slot && this.clock.monotonic() < slot.keepUntil ? slot : undefined;
  }

  private begin<Value>({ key, read, keepFor, failureOf, isPast = false }: Sharing<Value>, limits: Limits): Slot {
    this.makeRoom();
    const stop = new AbortController();
    // A list is read many pages at a time.
    setMaxListeners(0, stop.signal);
    const { carryOnUntil = this.clock.monotonic() + CARRY_ON_WITHIN, result } = this.slots.get(key) ?? {};
    const unfinished = result as Shared<Value> | undefined;
    const askedAt = unfinished?.askedAt ?? this.clock.now();
    const losses: Loss[] = [];
    const ownLimits = { ...limits, signal: stop.signal, onLoss: (loss: Loss) => losses.push(loss) };
    const reading = read(ownLimits, unfinished?.value).then((value) => {
      slot.result = { value, askedAt, losses };
      const failure = failureOf?.(value);
      const usual = this.keepsAll ? Infinity : (keepFor?.(value) ?? SHARE_FOR);
      // Asking again helps at once after an error, and after a rate limit once the wait is over.
      slot.keepUntil = this.clock.monotonic() + (failure ? Math.min(usual, failure.info.retryAfter ?? 0) : usual);
      if (failure?.info.retryAfter !== undefined) slot.carryOnUntil = carryOnUntil;
      return slot.result;
    });
    const slot: Slot = { reading, result: undefined, keepUntil: Infinity, isPast, waiting: 0, stop };
    reading.catch(() => this.drop(key, slot));
    this.slots.set(key, slot);
    return slot;
  }

  private makeRoom(): void {
    const now = this.clock.monotonic();
    for (const [key, { keepUntil, carryOnUntil = 0 }] of this.slots) {
      if (Math.max(keepUntil, carryOnUntil) <= now || this.slots.size >= MAX_READS) this.slots.delete(key);
    }
  }

  /** A newer read may have taken the key since, and that one must stay. */
  private drop(key: string, slot: Slot): void {
    if (this.slots.get(key) === slot) this.slots.delete(key);
  }
}
