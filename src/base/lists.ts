/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Row, Key>(rows: readonly Row[], keyOf: (row: Row) => Key): Map<Key, [Row, ...Row[]]> {
  const groups = new Map<Key, [Row, ...Row[]]>();
  for (const row of rows) {
    const key = keyOf(row);
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  return groups;
}

/** Of several rows with one id, the last stays. */
export function byId<Row extends { id: string }>(rows: readonly Row[]): Map<string, Row> {
  return new Map(rows.map((row) => [row.id, row]));
}

export function countBy<Row>(rows: readonly Row[], keyOf: (row: Row) => string): Record<string, number> {
  return Object.fromEntries([...groupBy(rows, keyOf)].map(([key, group]) => [key, group.length]));
}

/** The position of `value` in `order`; what is not in it comes last. */
export function rankIn(order: readonly string[], value: string | undefined): number {
  const index = order.indexOf(value ?? "");
  return index < 0 ? order.length : index;
}

/** The distinct values that are present. */
export function distinct<Value>(values: readonly (Value | undefined)[]): Value[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}

export function highest(values: readonly (number | undefined)[]): number | undefined {
  return distinct(values).sort((a, b) => b - a)[0];
}

export function lowest(values: readonly (number | undefined)[]): number | undefined {
  return distinct(values).sort((a, b) => a - b)[0];
}

/** Returns `undefined` for an empty list, so that its field is left out of a result. */
export function unlessEmpty<Row>(rows: Row[]): Row[] | undefined {
  return rows.length > 0 ? rows : undefined;
}
