import { type ComponentType, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { DAY } from "../../base/time.ts";
import { dayOf } from "../words.ts";

/** A time and a value. `null` breaks the line. */
export type Sample = [number, number | null];

export interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  /** A line is told from the others by its dashes as well as its colour. */
  lines: { name: string; role: "main" | "projection" | "beside"; samples: Sample[] }[];
  from: number;
  to: number;
  /** The top of the scale, if it is fixed. */
  top?: number;
  height: number;
  format(value: number): string;
}

/** A page that may run scripts puts an interactive chart here. */
export const ChartKind = createContext<ComponentType<ChartProps>>(StillChart);

export function Chart(props: ChartProps): JSX.Element {
  const Kind = useContext(ChartKind);
  return <Kind {...props} />;
}

/** Breaks a line wherever the wait for a sample was over twice the usual one. */
export function withGaps(samples: Sample[]): Sample[] {
  const waits = samples.map(([time], index) => time - (samples[index - 1]?.[0] ?? time));
  const usual = waits.slice(1).sort((a, b) => a - b)[(waits.length - 2) >> 1] ?? 0;
  return samples.flatMap((sample, index): Sample[] =>
    (waits[index] ?? 0) > 2.5 * usual ? [[sample[0] - usual, null], sample] : [sample],
  );
}

const [WIDTH, LEFT, ABOVE, BELOW] = [400, 38, 7, 20];

/** For mail and paper, where uPlot cannot run. */
function StillChart({ label, lines, from, to, top = 100, height, format }: ChartProps): JSX.Element {
  const x = (time: number): number => Math.round(LEFT + ((WIDTH - LEFT - 2) * (time - from)) / (to - from));
  const y = (value: number): number =>
    Math.round(10 * (height - BELOW - ((height - BELOW - ABOVE) * value) / top)) / 10;
  const path = (samples: Sample[]): string =>
    samples
      .map(([time, value], index) =>
        value === null ? "" : `${typeof samples[index - 1]?.[1] === "number" ? "L" : "M"}${x(time)} ${y(value)}h0`,
      )
      .join("");
  const days = Array.from({ length: Math.ceil((to - from) / (7 * DAY)) }, (_, week) => from + week * 7 * DAY);
  return (
    <svg viewBox={`0 0 ${WIDTH} ${height}`} role="img" aria-label={label} font-size="11" fill="none">
      {[0, top / 2, top].map((value) => (
        <g key={value}>
          <path class="grid" d={`M${LEFT} ${y(value)}H${WIDTH}`} />
          <text x={LEFT - 6} y={y(value) + 4} text-anchor="end">
            {format(value)}{" "}
          </text>
        </g>
      ))}
      {days.map((time) => (
        <g key={time}>
          <path class="grid" d={`M${x(time)} ${y(top)}V${y(0) + 4}`} />
          <text x={x(time)} y={height - 3} text-anchor="middle">
            {dayOf(time)}{" "}
          </text>
        </g>
      ))}
      {lines.map(({ name, role, samples }) => (
        <path
          key={name}
          class="main"
          d={path(samples)}
          stroke-width="1.8"
          stroke-linecap="round"
          stroke-linejoin="round"
          stroke-dasharray={role === "main" ? undefined : "4 5"}
        />
      ))}
    </svg>
  );
}
