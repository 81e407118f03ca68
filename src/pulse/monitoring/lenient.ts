// Pulse omits a zero, writes null for an empty list, and changes between releases. So a field of the wrong
// shape reads as absent, and only a row that lacks its identity is unreadable.

import * as z from "zod";
import { asObject, isObject } from "../../base/json.ts";

/** The last moment that can be written with a year of four digits. */
const LAST_TIME = Date.UTC(10_000, 0) - 1;

/** How much of an answer had to be left out. */
export interface Losses {
  rows: number;
  times: number;
}

/** Zod gives a schema no way to tell its caller of what it dropped. Parsing is synchronous, so one tally serves. */
let tally: Losses = { rows: 0, times: 0 };

/** Parses one answer, and counts the rows and times in it that could not be read. */
export function parseCounting<Value>(
  schema: z.ZodType<Value>,
  answer: unknown,
): { parsed: z.ZodSafeParseResult<Value>; losses: Losses } {
  const losses = { rows: 0, times: 0 };
  tally = losses;
  const parsed = schema.safeParse(answer);
  return { parsed, losses: { ...losses } };
}

function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return schema.optional().catch(undefined);
}

export const text = lenient(z.string().transform((value) => value || undefined));
export const number = lenient(z.number());
export const flag = lenient(z.boolean());
/** In milliseconds since the epoch. */
export const time = lenient(
  z.unknown().transform((sent) => checkedTime(sent, typeof sent === "string" ? Date.parse(sent) : Number.NaN)),
);
/** A time that Pulse sends as a number of milliseconds since the epoch. */
export const epochTime = lenient(
  z.unknown().transform((sent) => checkedTime(sent, typeof sent === "number" ? sent : Number.NaN)),
);
/** Proxmox's routes give a VMID as a number, and PBS's as text. Zero means a whole job. */
export const vmid = lenient(z.union([z.number(), z.string()]).transform((value) => (value ? `${value}` : undefined)));

function checkedTime(sent: unknown, milliseconds: number): number | undefined {
  // Go writes an unset time as the year 1.
  if (!sent || milliseconds <= 0) return undefined;
  if (milliseconds <= LAST_TIME) return milliseconds;
  tally.times++;
  return undefined;
}

/** An item that cannot be read costs only itself. */
function readEach<Item>(item: z.ZodType<Item | undefined>, sent: unknown[]): Item[] {
  return sent.flatMap((each) => {
    const { data } = item.safeParse(each);
    if (data !== undefined) return [data];
    if (each !== "") tally.rows++;
    return [];
  });
}

export function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>> | undefined> {
  return lenient(z.object(shape));
}

export function list<Item>(item: z.ZodType<Item | undefined>): z.ZodType<Item[]> {
  return lenient(z.array(z.unknown())).transform((sent) => readEach(item, sent ?? []));
}

export type RawPoint = Record<"timestamp" | "value" | "max" | "min", number | undefined>;

/** The points of a series. A chart has a hundred thousand, and a schema for each would cost more than the request. */
export const points: z.ZodType<RawPoint[]> = z
  .unknown()
  .optional()
  .transform((sent) => (Array.isArray(sent) ? sent.map(toRawPoint) : []));

function toRawPoint(sent: unknown): RawPoint {
  if (!isObject(sent)) tally.rows++;
  const { timestamp, value, max, min } = asObject(sent);
  const numberIn = (field: unknown): number | undefined => (typeof field === "number" ? field : undefined);
  return {
    timestamp: checkedTime(timestamp, numberIn(timestamp) ?? Number.NaN),
    value: numberIn(value),
    max: numberIn(max),
    min: numberIn(min),
  };
}

export function dictionary<Item>(item: z.ZodType<Item>): z.ZodType<Record<string, Item>> {
  return lenient(z.record(z.string(), item)).transform((entries) => entries ?? {});
}

/** The list that a route exists to give. An answer without it must not read as an empty list. */
export function rows<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .nullable()
    .transform((sent) => readEach(item, sent ?? []));
}

/** A route, and what its answer means. For a paged route, `schema` is that of one row. */
export interface Route<Value> {
  path: string;
  schema: z.ZodType<Value>;
}

export interface PagedRoute<Row> extends Route<Row> {
  pageSize: number;
  /** The pages of a longer list do not overlap, because its reader has a cheaper way to find a row that was skipped. */
  maxRowsWithOverlap?: number;
}

export type Read<Of> = Of extends Route<infer Value> ? Value : never;
