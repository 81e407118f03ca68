// Pulse omits a zero, writes null for an empty list, and changes between releases. So a field of the wrong
// shape reads as absent, and only a row that lacks its identity is unreadable.
import * as z from "zod";
import { parseTime } from "../../base/time.ts";

function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return schema.optional().catch(undefined);
}

export const text = lenient(z.string().transform((value) => value || undefined));
export const number = lenient(z.number());
export const flag = lenient(z.boolean());
/** In milliseconds since the epoch. */
export const time = lenient(z.string().transform(parseTime));
/** Proxmox's routes give a VMID as a number, and PBS's as text. Zero means a whole job. */
export const vmid = lenient(z.union([z.number(), z.string()]).transform((value) => (value ? `${value}` : undefined)));

export function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>> | undefined> {
  return lenient(z.object(shape));
}

export function list<Item>(item: z.ZodType<Item | undefined>): z.ZodType<Item[]> {
  return lenient(z.array(item)).transform((items) => items?.filter((each) => each !== undefined) ?? []);
}

export function dictionary<Item>(item: z.ZodType<Item>): z.ZodType<Record<string, Item>> {
  return lenient(z.record(z.string(), item)).transform((entries) => entries ?? {});
}

/** The list that a route exists to give. An answer without it must not read as an empty list. */
export function rows<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** A route, and what its answer means. For a paged route, `schema` is that of one row. */
export interface Route<Value> {
  path: string;
  schema: z.ZodType<Value>;
}

export interface PagedRoute<Row> extends Route<Row> {
  pageSize: number;
}

export type Read<Of> = Of extends Route<infer Value> ? Value : never;
