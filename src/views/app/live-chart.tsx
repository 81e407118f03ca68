import { createContext, type JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { forDisplay } from "../../base/display.ts";
import { clip } from "../../base/text.ts";
import { DAY } from "../../base/time.ts";
import type { ChartProps } from "../parts/chart.tsx";
import { loneSamples, type Sample, valueAt } from "../parts/samples.ts";
import { FONT, inkOf, PALETTES, type Palette } from "../styles.ts";
import { dayOf, hourOf } from "../words.ts";

/** uPlot's `JoinNullMode.Expand`: a gap in one line lasts over the times that only another line has. */
const EXPAND_GAPS = 2;
/** In pixels. */
const DOT_SIZE = 4;
/** The readout lies over the times below the chart, where there is room for about one line. */
const LONGEST_NAME = 16;
/** The alpha of the area under a line, as the end of a colour in hex. */
const FAINT = "1f";

export const Colours = createContext<Palette>(PALETTES.light);

/** A chart that follows its width, and reads out the values under the pointer. */
export function LiveChart(props: ChartProps): JSX.Element {
  const palette = useContext(Colours);
  const holder = useRef<HTMLDivElement>(null);
  const [readout, setReadout] = useState("");
  useLayoutEffect(() => {
    const element = holder.current as HTMLDivElement;
    const tables = props.lines.map(
      ({ samples }): uPlot.AlignedData => [samples.map(([time]) => time), samples.map(([, value]) => value)],
    );
    const options = optionsFor(props, palette, element.clientWidth);
    const hooks = { setCursor: [(plot: uPlot) => setReadout(underPointer(plot, props))] };
    const plot = new uPlot(
      { ...options, hooks },
      uPlot.join(
        tables,
        tables.map(() => [EXPAND_GAPS, EXPAND_GAPS]),
      ),
      element,
    );
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: props.height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [props, palette]);
  return (
    <div class="chart">
      <div ref={holder} role="img" aria-label={props.label} />
      {readout && <div class="readout small">{readout}</div>}
    </div>
  );
}

function optionsFor(
  { lines, tone = "neutral", from, to, top, height, format }: ChartProps,
  palette: Palette,
  width: number,
): uPlot.Options {
  const axis = { stroke: palette.muted, font: `11px ${FONT}`, grid: { stroke: palette.rule, width: 1 }, gap: 4 };
  const ink = inkOf(tone, palette);
  const looks = {
    main: { stroke: ink, fill: ink + FAINT, width: 1.75 },
    peak: { stroke: palette.peak, fill: palette.peak + FAINT, width: 1 },
    projection: { stroke: ink, dash: [5, 4], width: 1.75 },
    beside: { stroke: palette.muted, dash: [4, 3], width: 1.25 },
  };
  const tickOf = (time: number, every: number): string =>
    every >= DAY || new Date(time).toTimeString().startsWith("00:00") ? dayOf(time) : hourOf(time);
  return {
    width,
    height,
    ms: 1,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { range: [from, to] },
      y: { range: (_, _least, most) => [0, top ? Math.max(top, most) : Math.max(1, most * 1.1)] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        space: 64,
        ticks: { show: false },
        values: (_, times, _axis, _space, every) => times.map((time) => tickOf(time, every)),
      },
      { ...axis, size: top ? 38 : 62, space: 24, ticks: { show: false }, values: (_, values) => values.map(format) },
    ],
    series: [
      {},
      ...lines.map(({ name, role, samples }) => ({
        label: name,
        pxAlign: false,
        ...looks[role],
        points: {
          show: false,
          size: DOT_SIZE,
          fill: looks[role].stroke,
          filter: (plot: uPlot) => indexesOfDots(plot, samples),
        },
      })),
    ],
  };
}

/** The time that a dot covers. */
function widthOfDot(plot: uPlot): number {
  return plot.posToVal(DOT_SIZE, "x") - plot.posToVal(0, "x");
}

function indexesOfDots(plot: uPlot, samples: Sample[]): number[] | null {
  const lone = loneSamples(samples, widthOfDot(plot));
  return lone.length > 0 ? lone.map(([time]) => plot.data[0].indexOf(time)) : null;
}

function underPointer(plot: uPlot, { lines, format }: ChartProps): string {
  const { left = -1 } = plot.cursor;
  if (left < 0) return "";
  const pointed = plot.posToVal(left, "x");
  const topFirst = lines.toReversed();
  const values = topFirst.flatMap(({ name, samples }) => {
    const value = valueAt(samples, pointed, widthOfDot(plot));
    return value === undefined ? [] : [`${forDisplay(clip(name, LONGEST_NAME))} ${format(value)}`];
  });
  return `${dayOf(pointed)} ${hourOf(pointed)}: ${values.join(", ") || "no data"}`;
}
