import type { StorageForecast, StoreRow } from "../tools/insights/forecast-storage.ts";
import { counted, dotted, percent, type Tone, toneOf } from "./words.ts";

const VERDICTS = {
  filling: "Filling",
  full: "Full",
  cycle: "In a prune cycle",
  not_growing: "Not growing",
  too_little_history: "Too little history",
  no_data: "No history",
  unavailable: "History unreadable",
  not_examined: "Not examined",
  local_only: "Withheld",
};

/** A date that is further off does not explain a severity. */
const NEAR_DAYS = 30;

function inDays(days: number): string {
  if (days < 1) return "under a day";
  return days > 365 ? "over a year" : counted(Math.round(days), "day");
}

export function verdictOf(store: StoreRow): [Tone, string] {
  const { forecast = "local_only", daysUntilFull = Infinity, usedPercent, severity } = store;
  const outlook = forecast === "filling" ? `Full in ${inDays(daysUntilFull)}` : VERDICTS[forecast];
  // A store with no severity gets no tick, since one that does not grow may still be nearly full.
  if (!severity || forecast === "full") return [toneOf(severity), outlook];
  // A red "Not growing" would be a riddle, so the badge says what its colour is for.
  const level = usedPercent === undefined ? "Needs attention" : "Low on space";
  const isDateNear = daysUntilFull <= NEAR_DAYS;
  return [toneOf(severity), isDateNear ? outlook : `${level}, ${outlook.toLowerCase()}`];
}

export function nameOf({ name = "", filesystem }: StoreRow): string {
  if (!filesystem) return name;
  return filesystem === "all" ? `${name}, all filesystems` : `${name}, filesystem ${filesystem}`;
}

/** The stores with no date may be the fullest, and far down the list. */
export function fullestOf({ fullest }: StorageForecast): string | undefined {
  const stores = fullest?.map(
    (row) => `${nameOf(row)}${row.host ? ` on ${row.host}` : ""} (${percent(row.usedPercent ?? 0)})`,
  );
  return stores?.length ? `Fullest now: ${dotted(...stores)}` : undefined;
}

/** How full a store is, and why its forecast is what it is. */
export function reasonOf(store: StoreRow): string {
  const { usedPercent, growthPercentPerDay: growth = 0, peakPercent = 0, daysUntilFullIfNotPruned: unpruned } = store;
  const patterns = {
    surge: "sudden growth",
    steps: "grows in steps",
    jump: `jumped by ${store.jumpPercent} points once`,
    cycle: store.prunesSeen === 1 ? "one prune seen" : store.cycleDays && `pruned every ${store.cycleDays} days`,
    prune_overdue: "above its usual peak",
    unlike_history: "far from its own history",
  };
  return dotted(
    usedPercent === undefined ? store.forecast && "no reading of its disk" : `${percent(usedPercent)} used`,
    peakPercent >= (usedPercent ?? 0) + 1 && `peaks at ${percent(peakPercent)}`,
    growth > 0 && `+${Number(growth.toPrecision(2))} points a day`,
    !store.forecast && "Pulse marks it local-only",
    store.staleFor && `read ${store.staleFor} ago`,
    store.pattern && patterns[store.pattern],
    unpruned !== undefined && `lasts ${inDays(unpruned)} unpruned`,
  );
}
