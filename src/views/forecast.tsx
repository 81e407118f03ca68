import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DAY } from "../base/time.ts";
import type { StoreRow } from "../fleet/answers/forecast-storage.ts";
import type { ForecastData } from "../tools/insights/view-data.ts";
import { fullestOf, nameOf, reasonOf, verdictOf } from "./forecast-words.ts";
import { Chart, type ChartProps, type Sample, withGaps } from "./parts/chart.tsx";
import { Badge, Heading, Key, More, State, Unchecked } from "./parts/parts.tsx";
import { counted, percent } from "./words.ts";

const AT_A_TIME = 6;
/** Every chart spans the same days, so that their slopes can be compared. */
const [BACK, AHEAD] = [7 * DAY, 14 * DAY];

export function ForecastView({ data }: { data: ForecastData }): JSX.Element {
  const [shown, setShown] = useState(AT_A_TIME);
  const more = data.total - Math.min(shown, data.stores.length);
  return (
    <>
      <Heading title="What fills up" asOf={data.asOf} />
      <Unchecked gaps={data.unchecked} />
      {data.total === 0 && <State badge={["neutral", "No store or filesystem was found"]} />}
      {data.fullest && <p class="muted tally">{fullestOf(data)}</p>}
      <Stores data={data} shown={shown} />
      {shown < data.stores.length ? (
        <button type="button" onClick={() => setShown(shown + 4 * AT_A_TIME)}>
          Show more ({counted(more, "store")} left)
        </button>
      ) : (
        <More count={more} />
      )}
    </>
  );
}

export function Stores({ data, shown }: { data: ForecastData; shown: number }): JSX.Element {
  const stores = data.stores.slice(0, shown);
  return (
    <>
      {stores.some(({ history }) => history) && (
        <p class="muted small tally">
          <Key main>Last 7 days</Key>
          <Key main dashed>
            Projected peak
          </Key>
        </p>
      )}
      <ul>
        {stores.map((store) => (
          <Store key={`${store.id} ${store.filesystem}`} store={store} now={Date.parse(data.asOf)} />
        ))}
      </ul>
    </>
  );
}

function Store({ store, now }: { store: ForecastData["stores"][number]; now: number }): JSX.Element {
  const [tone, verdict] = verdictOf(store);
  return (
    <li class="row store">
      <div>
        <h3>
          {nameOf(store)} {store.host && <span class="muted small">on {store.host}</span>}
        </h3>
        <Badge tone={tone}>{verdict}</Badge>
        <p class="muted small">{reasonOf(store)}</p>
      </div>
      <StorePicture store={store} now={now} />
    </li>
  );
}

/** A store's week and its forecast, or a bar where there is too little history to draw. */
export function StorePicture({
  store,
  now,
}: {
  store: ForecastData["stores"][number];
  now: number;
}): JSX.Element | false {
  const [tone, verdict] = verdictOf(store);
  const { history, usedPercent } = store;
  const lines: ChartProps["lines"] = [
    { name: "used", role: "main", samples: withGaps(upToNow(store, now)) },
    { name: "projected", role: "projection", samples: projection(store, now) },
  ];
  return history ? (
    <Chart
      label={`${nameOf(store)}: ${verdict}`}
      lines={lines.filter(({ samples }) => samples.length > 0)}
      from={now - BACK}
      to={now + AHEAD}
      top={100}
      height={104}
      format={percent}
    />
  ) : (
    usedPercent !== undefined && (
      <div class="meter">
        <div class={tone} style={{ width: percent(Math.min(100, usedPercent)) }} />
      </div>
    )
  );
}

/** The line ends at the present figure, as the forecast starts from it. */
function upToNow({ history = [], usedPercent, staleFor }: ForecastData["stores"][number], now: number): Sample[] {
  if (usedPercent === undefined || staleFor) return history;
  return [...history.filter(([time]) => time < now), [now, usedPercent]];
}

function projection({ peakPercent, usedPercent, daysUntilFull, growthPercentPerDay }: StoreRow, now: number): Sample[] {
  const start = peakPercent ?? usedPercent;
  if (start === undefined || growthPercentPerDay === undefined) return [];
  const perDay = daysUntilFull ? (100 - start) / daysUntilFull : 0;
  const length = Math.min(AHEAD, (daysUntilFull ?? Infinity) * DAY);
  return Array.from({ length: 29 }, (_, index) => (length * index) / 28).map((ahead) => [
    now + ahead,
    start + (perDay * ahead) / DAY,
  ]);
}
