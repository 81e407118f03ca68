import { createContext, type JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { DAY } from "../../base/time.ts";
import type { ChartProps } from "../parts/chart.tsx";
import { FONT, PALETTES, type Palette } from "../styles.ts";
import { dayOf, hourOf } from "../words.ts";

/** uPlot's `JoinNullMode.Expand`: a gap in one line lasts over the times that only another line has. */
const EXPAND_GAPS = 2;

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
  { lines, from, to, top, height, format }: ChartProps,
  palette: Palette,
  width: number,
): uPlot.Options {
  const axis = { stroke: palette.muted, font: `11px ${FONT}`, grid: { stroke: palette.rule, width: 1 }, gap: 4 };
  const looks = {
    main: { stroke: palette.line, fill: palette.area, width: 1.75 },
    projection: { stroke: palette.line, dash: [5, 4], width: 1.75 },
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
      y: { range: (_, _least, most) => [0, top ? Math.max(top, most) : most * 1.1 || 1] },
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
        // A sample between two gaps has no line to show it.
        points: { show: false, size: 4, fill: looks[role].stroke, filter: (plot: uPlot) => loneSamples(plot, samples) },
      })),
    ],
  };
}

function loneSamples(plot: uPlot, samples: ChartProps["lines"][number]["samples"]): number[] | null {
  const isValue = (index: number): boolean => typeof samples[index]?.[1] === "number";
  const lone = samples.filter((_, index) => isValue(index) && !isValue(index - 1) && !isValue(index + 1));
  return lone.length > 0 ? lone.map(([time]) => plot.data[0].indexOf(time)) : null;
}

function underPointer(plot: uPlot, { lines, from, to, format }: ChartProps): string {
  const { left = -1 } = plot.cursor;
  if (left < 0) return "";
  const pointed = plot.posToVal(left, "x");
  const values = lines.flatMap(({ name, samples }) => {
    const [time = 0, value] = samples.toSorted((a, b) => Math.abs(a[0] - pointed) - Math.abs(b[0] - pointed))[0] ?? [];
    return typeof value === "number" && Math.abs(time - pointed) < (to - from) / 40 ? [`${name} ${format(value)}`] : [];
  });
  return `${dayOf(pointed)} ${hourOf(pointed)}: ${values.join(", ") || "no data"}`;
}
