import "uplot/dist/uPlot.min.css";
import { Fragment } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { dark, language } from "../app/preferences";
import { blank, date, number, time, timeZone } from "../i18n/format";
import type { Tone } from "./layout";

export interface Series {
  label: string;
  /** One for each time. A null leaves a gap. */
  values: (number | null)[];
  tone: Tone;
  /** Bars overlap, so give the tallest first. */
  kind?: "line" | "dashed" | "bars";
  /** For bars that a line of a like colour must be seen against. */
  pale?: boolean;
}

interface ChartProps {
  /** What it shows, for a screen reader. */
  label: string;
  /** In seconds since 1970. */
  times: number[];
  series: Series[];
  format?: (value: number) => string;
  /** The top of the scale, if it is fixed. */
  max?: number;
}

const secondsInDay = 86400;

function options(
  box: HTMLElement,
  { series, format = number, max }: ChartProps,
  onPoint: (index?: number) => void,
): uPlot.Options {
  const style = getComputedStyle(box);
  const colour = (name: string) => style.getPropertyValue(`--${name === "neutral" ? "muted" : name}`);
  const em = parseFloat(style.fontSize);
  const axis = { stroke: colour("muted"), font: `${Math.round(em)}px ${style.fontFamily}`, ticks: { show: false }, gap: em / 2 };
  const spansDays = (u: uPlot) => (u.scales.x?.max ?? 0) - (u.scales.x?.min ?? 0) > 1.1 * secondsInDay;
  const halfStep = (u: uPlot) => ((u.data[0][1] ?? 0) - (u.data[0][0] ?? 0)) / 2;
  return {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [em, em, 0, 0],
    tzDate: (at) => uPlot.tzDate(new Date(at * 1000), timeZone.value),
    cursor: { y: false, drag: { x: false, y: false } },
    hooks: { setCursor: [(u) => onPoint(u.cursor.idx ?? undefined)] },
    legend: { live: false, mount: (_, legend) => box.after(legend) },
    scales: {
      x: { range: (u, from, to) => (u.data[0].length > 1 ? [from - halfStep(u), to + halfStep(u)] : [from - 1800, to + 1800]) },
      y: { range: (_u, _least, most) => [0, max ?? Math.max(4, (most || 0) * 1.1)] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 2.2 * em,
        space: (u) => (spansDays(u) ? 9 : 5) * em,
        values: (u, ticks) => ticks.map((at) => (spansDays(u) && time(at * 1000) === "00:00" ? date : time)(at * 1000)),
      },
      {
        ...axis,
        grid: { stroke: colour("line"), width: 1 },
        size: 4 * em,
        space: 2.6 * em,
        values: (_, ticks) => ticks.map((v) => format(v)),
      },
    ],
    series: [
      {},
      ...series.map((s): uPlot.Series => {
        const shared = { label: s.label, stroke: colour(s.tone) };
        return s.kind === "bars"
          ? {
              ...shared,
              fill: colour(s.tone === "neutral" ? "line-strong" : s.tone) + (s.pale ? "55" : ""),
              width: 0,
              points: { show: false },
              paths: uPlot.paths.bars?.({ size: [0.72, 40] }),
            }
          : {
              ...shared,
              width: s.kind === "dashed" ? 1 : 2,
              dash: s.kind === "dashed" ? [5, 5] : undefined,
              points: { show: s.kind !== "dashed", size: 3 },
            };
      }),
    ],
  };
}

/** Figures over time. Its height is --chart-height. */
export function Chart(props: ChartProps) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [point, setPoint] = useState<number>();
  const [fontSize, setFontSize] = useState(""); // A canvas does not follow its box's, which a wall scales.
  const data: uPlot.AlignedData = [props.times, ...props.series.map((s) => s.values)];
  const look = JSON.stringify([
    dark.value,
    language.value,
    timeZone.value,
    fontSize,
    props.max,
    props.series.map((s) => [s.label, s.tone, s.kind, s.pale]),
  ]);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const u = (plot.current = new uPlot(options(element, props, setPoint), data, element));
    const resizes = new ResizeObserver(() => {
      u.setSize({ width: element.clientWidth, height: element.clientHeight });
      setFontSize(getComputedStyle(element).fontSize);
    });
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      u.destroy();
    };
    // oxlint-disable-next-line react/exhaustive-deps -- New figures go to the plot that there is.
  }, [look]);
  // oxlint-disable-next-line react/exhaustive-deps -- The text stands for the figures.
  useEffect(() => plot.current?.setData(data), [JSON.stringify(data)]);

  return (
    <figure class="chart" aria-label={props.label}>
      <div ref={box} class="chart-plot" />
      {point !== undefined && <Tip {...props} index={point} />}
    </figure>
  );
}

function Tip({ times, series, format = number, index }: ChartProps & { index: number }) {
  const at = times[index];
  if (at === undefined) return null;
  return (
    <div class={index > times.length / 2 ? "chart-tip left" : "chart-tip right"}>
      <strong>{`${date(at * 1000)} ${time(at * 1000)}`}</strong>
      {series.map(({ label, values }) => {
        const value = values[index];
        return (
          <Fragment key={label}>
            <span class="muted">{label}</span>
            <strong>{value == null ? blank : format(value)}</strong>
          </Fragment>
        );
      })}
    </div>
  );
}
