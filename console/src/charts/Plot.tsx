import { useEffect, useEffectEvent, useRef } from "react";
import uPlot from "uplot";
import type { FullChart } from "./chart";
import type { Series } from "./series";

// A canvas does not follow the theme, so these are legible on both backgrounds.
const colours = "#1f96c9 #e8833a #35a86b #d9536f #9271dc #b79a1c #20b2aa #d56bc4 #7b8ea3 #8fae2c #b5714a #5c7cfa".split(" ");
const rising = "#35a86b";
const falling = "#e05561";
const faint = { stroke: "#8090a026", width: 1 };
const axis: uPlot.Axis = { stroke: "#7d8b9a", grid: faint, ticks: faint };
const legendHeight = 34;

// For each step between ticks: the usual label, and those where a year, month or day begins.
const timeLabels = [
  [28 * 86400, "{YYYY}-{MM}", null, null, null, null, null, null, 1],
  [86400, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [0.001, "{mm}:{ss}.{fff}", null, null, null, null, null, null, 1],
];

function drawCandles(plot: uPlot) {
  const [xs, opens, highs, lows, closes] = plot.data;
  const { ctx } = plot;
  const width = Math.max(1, Math.min((0.6 * plot.bbox.width) / (xs.length + 1), 18 * devicePixelRatio));
  const heightOf = (value: number) => plot.valToPos(value, "y", true);
  for (let i = 0; i < xs.length; i++) {
    const [open, high, low, close] = [opens?.[i], highs?.[i], lows?.[i], closes?.[i]];
    if (open == null || high == null || low == null || close == null) continue;
    const x = plot.valToPos(xs[i] ?? 0, "x", true);
    const top = heightOf(Math.max(open, close));
    ctx.fillStyle = close >= open ? rising : falling;
    ctx.fillRect(x - devicePixelRatio / 2, heightOf(high), devicePixelRatio, heightOf(low) - heightOf(high));
    ctx.fillRect(x - width / 2, top, width, Math.max(heightOf(Math.min(open, close)) - top, 1));
  }
}

/** Leaves half a step of room beside the first and last bar or candle. */
const withMargins: uPlot.Range.Function = (plot) => {
  const xs = plot.data[0];
  const first = xs[0] ?? 0;
  const last = xs[xs.length - 1] ?? 0;
  const step = xs.length > 1 ? (last - first) / (xs.length - 1) : 1;
  return [first - 0.6 * step, last + 0.6 * step];
};

const showNumber = (n: number) => String(Number(n.toPrecision(7)));

/** The legend has the last value at or before the pointer, and without one the latest. */
function pointedOrLatest(show: (value: number) => string): uPlot.Series.Value {
  return (plot, _, series, index) => {
    const values = Array.from(plot.data[series] ?? []);
    const value = values.findLast((other, i) => other != null && i <= (index ?? i));
    return value == null ? "" : show(value);
  };
}

function optionsOf(kind: FullChart["kind"], { names, isTime }: Series, labelAt: (x: number) => string): uPlot.Options {
  const showX = (at: number) => (isTime ? new Date(at * 1000).toISOString().slice(0, 19).replace("T", " ") : showNumber(at));
  const x: uPlot.Series = { label: isTime ? "UTC" : "x", value: pointedOrLatest(showX) };
  const value = pointedOrLatest(showNumber);
  const options: uPlot.Options = {
    width: 0,
    height: 0,
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    cursor: { drag: { x: false, y: false } },
    scales: { x: { time: isTime } },
    axes: [
      { ...axis, space: 80, values: isTime ? timeLabels : undefined },
      { ...axis, size: 64 },
    ],
    series: [x, ...names.map((label, i) => ({ label, value, pxAlign: false, stroke: colours[i], width: 1.5, spanGaps: true }))],
  };
  if (kind === "candles") {
    options.scales = { x: { time: isTime, range: withMargins } };
    options.series = [x, ...names.map((label) => ({ label, value, paths: () => null, points: { show: false } }))];
    options.legend = { markers: { show: false } };
    options.hooks = { draw: [drawCandles] };
  }
  if (kind === "bars") {
    const fromZero: uPlot.Range.Function = (_, min, max) => uPlot.rangeNum(Math.min(min, 0), Math.max(max, 0), 0.1, true);
    options.scales = { x: { time: false, range: withMargins }, y: { range: fromZero } };
    options.axes = [
      { ...axis, grid: { show: false }, incrs: [1, 2, 5, 10, 20, 50], values: (_, ticks) => ticks.map(labelAt) },
      { ...axis, size: 64 },
    ];
    options.series = [
      { label: "bar", value: pointedOrLatest(labelAt) },
      { label: names[0], value, fill: colours[0], paths: uPlot.paths.bars?.({ size: [0.7, 80] }), points: { show: false } },
    ];
  }
  return options;
}

export function Plot({ kind, series }: { kind: FullChart["kind"]; series: Series }) {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useEffectEvent(() => series);
  const shape = JSON.stringify([series.names, series.isTime]);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const options = optionsOf(kind, latest(), (x) => latest().labels?.[x] ?? "");
    const drawn = new uPlot(options, latest().data, element);
    const legend = element.querySelector(".u-legend");
    const observer = new ResizeObserver(() => {
      drawn.setSize({
        width: element.clientWidth,
        height: element.clientHeight - Math.max(legend?.clientHeight ?? 0, legendHeight),
      });
    });
    observer.observe(element);
    if (legend) observer.observe(legend);
    plot.current = drawn;
    return () => {
      observer.disconnect();
      drawn.destroy();
    };
  }, [kind, shape]);

  useEffect(() => {
    plot.current?.setData(series.data);
    plot.current?.setLegend({});
  }, [series]);
  return <div className="plot" ref={host} role="img" aria-label={`${kind} of ${series.names.join(", ")}`} />;
}
