import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { forDisplay } from "../base/display.ts";
import { DAY } from "../base/time.ts";
import { LONGEST_GAP } from "../fleet/analysis/forecast/levels.ts";
import type { ForecastData, StoreRow } from "../tools/insights/forecast-storage.ts";
import { fullestOf, nameOf, reasonOf, verdictOf } from "./forecast-words.ts";
import { Bar, Chart, type ChartLine } from "./parts/chart.tsx";
import { Badge, Heading, Key, NotCovered, Notice, ShowMore, State, Unchecked } from "./parts/parts.tsx";
import { type Sample, withGaps } from "./parts/samples.ts";
import { percent } from "./words.ts";

type ChartedStore = ForecastData["stores"][number];

interface StoreProps {
  store: ChartedStore;
  now: number;
}

const AT_FIRST = 6;
const AT_A_TIME = 24;
/** Every chart spans the same days, so that their slopes can be compared. */
const [BACK, AHEAD] = [7 * DAY, 14 * DAY];
/** On that scale, a shorter history is a speck on an empty grid. */
const SHORTEST_TO_DRAW = DAY;

export function ForecastView({ data }: { data: ForecastData }): JSX.Element {
  const withSeverity = data.stores.filter(({ severity }) => severity).length;
  const [shown, setShown] = useState(Math.min(AT_A_TIME, Math.max(AT_FIRST, withSeverity)));
  const fullest = fullestOf(data);
  return (
    <>
      <Heading title="What fills up" asOf={data.asOf} />
      {data.total === 0 && (
        <State
          badge={
            data.unchecked ? ["critical", "No store could be checked"] : ["neutral", "No store or filesystem was found"]
          }
        />
      )}
      <Unchecked gaps={data.unchecked} />
      {fullest && <p class="muted tally">{forDisplay(fullest)}</p>}
      <Stores stores={data.stores.slice(0, shown)} now={Date.parse(data.asOf)} />
      <ShowMore
        total={data.total}
        atHand={data.stores.length}
        shown={shown}
        onClick={() => setShown(shown + AT_A_TIME)}
      />
      <Notice notice={data.notice} asFootnote />
      <NotCovered limits={data.notCovered} />
    </>
  );
}

function Stores({ stores, now }: { stores: ChartedStore[]; now: number }): JSX.Element {
  return (
    <>
      {stores.some(hasHistoryToDraw) && (
        <p class="muted small tally">
          <Key>Last 7 days</Key>
          {stores.some((store) => store.growthPercentPerDay !== undefined) && <Key dashed>Projected peak</Key>}
        </p>
      )}
      <ul>
        {stores.map((store) => (
          <Store key={`${store.id} ${store.filesystem}`} store={store} now={now} />
        ))}
      </ul>
    </>
  );
}

function Store({ store, now }: StoreProps): JSX.Element {
  const [tone, verdict] = verdictOf(store);
  return (
    <li class="row store">
      <div>
        <h3>
          {forDisplay(nameOf(store))} {store.host && <span class="muted small">on {forDisplay(store.host)}</span>}
        </h3>
        <Badge tone={tone}>{verdict}</Badge>
        <p class="muted small">{reasonOf(store)}</p>
      </div>
      <StorePicture store={store} now={now} />
    </li>
  );
}

/** A store's week and its forecast, or a bar where there is too little history to draw. */
export function StorePicture({ store, now }: StoreProps): JSX.Element | false {
  const [tone, verdict] = verdictOf(store);
  const { usedPercent } = store;
  if (!hasHistoryToDraw(store)) return usedPercent !== undefined && <Bar tone={tone} usedPercent={usedPercent} />;
  const lines: ChartLine[] = [
    { name: "used", role: "main", samples: withGaps(upToNow(store, now), LONGEST_GAP) },
    { name: "projected", role: "projection", samples: projection(store, now) },
  ];
  return (
    <Chart
      label={`${nameOf(store)}: ${verdict}`}
      lines={lines.filter(({ samples }) => samples.length > 0)}
      tone={tone}
      from={now - BACK}
      to={now + AHEAD}
      top={100}
      height={104}
      format={percent}
    />
  );
}

export function hasHistoryToDraw({ history = [] }: ChartedStore): boolean {
  return (history.at(-1)?.[0] ?? 0) - (history[0]?.[0] ?? 0) >= SHORTEST_TO_DRAW;
}

/** The line ends at the present figure, as the forecast starts from it. */
function upToNow({ history = [], usedPercent, staleFor }: ChartedStore, now: number): Sample[] {
  if (usedPercent === undefined || staleFor) return history;
  return [...history.filter(([time]) => time < now), [now, usedPercent]];
}

function projection({ peakPercent, usedPercent, daysUntilFull, growthPercentPerDay }: StoreRow, now: number): Sample[] {
  const start = peakPercent ?? usedPercent;
  if (start === undefined || growthPercentPerDay === undefined || daysUntilFull === 0) return [];
  const perDay = daysUntilFull ? (100 - start) / daysUntilFull : 0;
  const length = Math.min(AHEAD, (daysUntilFull ?? Infinity) * DAY);
  const steps = 28;
  return Array.from({ length: steps + 1 }, (_, step) => {
    const ahead = (length * step) / steps;
    return [now + ahead, start + (perDay * ahead) / DAY];
  });
}
