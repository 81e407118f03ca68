// What is remembered of one Pulse from one look to the next. Times are in milliseconds since the epoch.

import * as z from "zod";
import { fingerprint } from "../../base/fingerprint.ts";
import { parseJson } from "../../base/json.ts";
import { SEVERITIES } from "../model/severity.ts";

const VERSION = 1;

/** Looks are numbered, because the order in which they were stored holds even if the clock is set. */
const Moment = z.object({ at: z.number(), look: z.number() });
export type Moment = z.output<typeof Moment>;

const Remembered = z.object({
  /** For a local-only resource, this and each of `conditions` is a seal. */
  check: z.string(),
  name: z.string().optional(),
  resourceId: z.string().optional(),
  hostId: z.string().optional(),
  /** A digest of the filesystem that is short of space. */
  mount: z.string().optional(),
  /** The handle of the problem that it had joined, if it was not one by itself. */
  partOf: z.string().optional(),
  wasPartOf: z.string().optional(),
  /** What must hold for its checks to have run. See judge/passed.ts. */
  conditions: z.array(z.string()),
  /** Digests of the ids of its alerts. */
  alerts: z.array(z.string()).optional(),
  /** The worst that it has lately been, and when it last was so. */
  severity: z.enum(SEVERITIES),
  errors: z.union([z.number(), z.string()]).optional(),
  worstSeen: z.number(),
  /** Why it was left out of the verdict. */
  setAside: z.string().optional(),
  firstSeen: z.number(),
  lastSeen: z.number(),
  new: Moment.optional(),
  worse: Moment.optional(),
  gone: Moment.optional(),
  /** Pulse stopped listing its resource, so its check never passed. */
  removed: Moment.optional(),
});
export type Remembered = z.output<typeof Remembered>;

/** How far a `report --only-changes` has got. It has no `look` until it has seen the fleet. `blindSpots` are what it could not check. */
const Told = z.object({
  look: z.number().optional(),
  at: z.number().optional(),
  blindSpots: z.array(z.string()),
  /** Earlier blind spots that a later one may be hiding. */
  hidden: z.array(z.string()).optional(),
});
export type Told = z.output<typeof Told>;

const Memory = z.object({
  version: z.literal(VERSION),
  looks: z.number(),
  /** The scopes whose first look is over: the ids of resources and groups, or "all". */
  baselines: z.array(z.string()),
  /** By the digest of what was typed as --resource. */
  told: z.record(z.string(), Told),
  /** By handle. */
  faults: z.record(z.string(), Remembered),
});
export type Memory = z.output<typeof Memory>;

/** For what only has to be recognised again, and may hold an address, a path or a platform's id. */
export function digestOf(text: string): string {
  return fingerprint(text).slice(0, 12);
}

export function emptyMemory(): Memory {
  return { version: VERSION, looks: 0, baselines: [], told: {}, faults: {} };
}

/** Gives `undefined` for a damaged file. Throws for that of a later release, which must not be overwritten. */
export function parseMemory(text: string): Memory | undefined {
  if (text === "") return emptyMemory();
  const value = parseJson(text);
  if (z.object({ version: z.number().gt(VERSION) }).safeParse(value).success)
    throw new Error("a later release of pulse-mcp wrote it");
  return Memory.safeParse(value).data;
}
