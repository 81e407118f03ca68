import { type ComponentType, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { forDisplay } from "../../base/display.ts";
import { DAY } from "../../base/time.ts";
import { inkOf, PALETTES } from "../styles.ts";
import { dayOf, percent, type Tone } from "../words.ts";
import { hasValue, type Sample } from "./samples.ts";

export interface ChartLine {
  name: string;
  /** A line is told from the others by its dashes or its weight as well as its colour. */
  role: "main" | "peak" | "projection" | "beside";
  samples: Sample[];
}

export interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  lines: ChartLine[];
  /** The severity that the answer gives to what is drawn. */
  tone?: Tone;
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
  return <Kind {...props} label={forDisplay(props.label)} />;
}

// Some mail readers drop a page's style sheet, so the bar and the still chart carry their own light colours. Where the
// sheet is kept, it overrides them with those of the theme.
const OWN_COLOURS = PALETTES.light;

/** How full something is, where there is no history to draw. */
export function Bar({ tone, usedPercent }: { tone: Tone; usedPercent: number }): JSX.Element {
  const width = percent(Math.min(100, usedPercent));
  return (
    <div class="meter" style={{ background: OWN_COLOURS.rule }}>
      <div class={tone} style={{ width, height: "8px", background: inkOf(tone, OWN_COLOURS) }} />
    </div>
  );
}

const [WIDTH, LEFT, ABOVE, BELOW] = [400, 38, 7, 20];
/** Mail servers fold a line of over 998 bytes, even in the middle of a number. */
const POINTS_PER_LINE = 20;

/** For mail and paper, where uPlot cannot run. */
function StillChart({ label, lines, tone = "neutral", from, to, top = 100, height, format }: ChartProps): JSX.Element {
  const x = (time: number): number => Math.round(LEFT + ((WIDTH - LEFT - 2) * (time - from)) / (to - from));
  const y = (value: number): number =>
    Math.round(10 * (height - BELOW - ((height - BELOW - ABOVE) * value) / top)) / 10;
  const pathOf = (samples: Sample[]): string => {
    const steps = samples.map(([time, value], index) => {
      const lineBreak = index % POINTS_PER_LINE === 0 ? "\n" : "";
      if (value === null) return lineBreak;
      // "h0" draws a dot, which is all that shows of a sample between two gaps.
      const point = `${x(time)} ${y(value)}`;
      return hasValue(samples[index - 1]) ? `${lineBreak}L${point}` : `${lineBreak}M${point}h0`;
    });
    return steps.join("");
  };
  const weeks = Array.from({ length: Math.ceil((to - from) / (7 * DAY)) }, (_, week) => from + week * 7 * DAY);
  return (
    <svg
      viewBox={`0 0 ${WIDTH} ${height}`}
      width={WIDTH}
      style="max-width: 100%"
      role="img"
      aria-label={label}
      font-size="11"
      fill={OWN_COLOURS.muted}
    >
      {[0, top / 2, top].map((value) => (
        <g key={value}>
          <path class="grid" stroke={OWN_COLOURS.rule} d={`M${LEFT} ${y(value)}H${WIDTH}`} />
          <text x={LEFT - 6} y={y(value) + 4} text-anchor="end">
            {`${format(value)}\n`}
          </text>
        </g>
      ))}
      {weeks.map((time) => (
        <g key={time}>
          <path class="grid" stroke={OWN_COLOURS.rule} d={`M${x(time)} ${y(top)}V${y(0) + 4}`} />
          <text x={x(time)} y={height - 3} text-anchor="middle">
            {`${dayOf(time)}\n`}
          </text>
        </g>
      ))}
      {lines.map(({ name, role, samples }) => (
        <path
          key={name}
          class={tone}
          d={pathOf(samples)}
          fill="none"
          stroke={inkOf(tone, OWN_COLOURS)}
          stroke-width="1.8"
          stroke-linecap="round"
          stroke-linejoin="round"
          stroke-dasharray={role === "main" ? undefined : "4 5"}
        />
      ))}
    </svg>
  );
}
