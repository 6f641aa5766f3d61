// From rows to the arrays that uPlot draws.
import uPlot from "uplot";
import type { Row, Table } from "../shared/api";
import { isInstant, secondsOf } from "../shared/values";
import { candleParts, type FullChart } from "./chart";

const maxLines = 12;
const maxBars = 60;
const maxCandles = 120;

export interface Series {
  names: string[];
  data: uPlot.AlignedData;
  isTime: boolean;
  /** The name of each bar. */
  labels?: string[];
  /** What had to be left out. */
  remark?: string;
}

function indexOf(table: Table, name: string): number {
  return table.columns.findIndex((column) => column.name === name);
}

function numberOf(text: string | null | undefined): number | null {
  const value = Number(text ?? NaN);
  return Number.isFinite(value) ? value : null;
}

function hasTime(table: Table, chart: FullChart): boolean {
  return table.columns.some((column) => column.name === chart.x && isInstant(column));
}

/** The rows of each key, with the keys in order. */
export function rowsByKey(table: Table, key: string): [string, Row[]][] {
  const column = indexOf(table, key);
  const groups = Map.groupBy(table.rows, (row) => (column < 0 ? "" : (row[column] ?? "null")));
  return [...groups].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

/** The latest row at each x, in order of x. */
function points(table: Table, rows: Row[], chart: FullChart): [number, Row][] {
  const column = indexOf(table, chart.x);
  const read = hasTime(table, chart) ? secondsOf : Number;
  const latest = new Map(rows.map((row, i) => [column < 0 ? i + 1 : read(row[column] ?? "null"), row]));
  return [...latest].filter(([x]) => Number.isFinite(x)).sort(([a], [b]) => a - b);
}

function aligned(table: Table, drawn: [number, Row][], names: string[]): uPlot.AlignedData {
  const columns = names.map((name) => indexOf(table, name));
  return [drawn.map(([x]) => x), ...columns.map((column) => drawn.map(([, row]) => numberOf(row[column])))];
}

function lines(table: Table, chart: FullChart): Series {
  const groups = rowsByKey(table, chart.key);
  const drawn = groups.slice(0, maxLines);
  return {
    names: drawn.map(([key]) => (chart.key ? key : chart.y)),
    data: uPlot.join(drawn.map(([, rows]) => aligned(table, points(table, rows, chart), [chart.y]))),
    isTime: hasTime(table, chart),
    remark: groups.length > maxLines ? `The first ${maxLines} of ${groups.length} keys` : undefined,
  };
}

function bars(table: Table, chart: FullChart): Series {
  const groups = rowsByKey(table, chart.x);
  const isTime = hasTime(table, chart);
  const drawn = isTime ? groups.slice(-maxBars) : groups.slice(0, maxBars);
  return {
    names: [chart.y],
    data: aligned(
      table,
      drawn.map(([, rows], i) => [i, rows.at(-1) ?? []]),
      [chart.y],
    ),
    isTime: false,
    labels: drawn.map(([label]) => (isTime ? label.slice(11, 19) || label : label)),
    remark: groups.length > maxBars ? `${maxBars} of ${groups.length} bars` : undefined,
  };
}

function candles(table: Table, chart: FullChart): Series {
  const groups = rowsByKey(table, chart.key);
  const [key, rows] = groups.find(([other]) => other === chart.only) ?? groups[0] ?? ["", []];
  const drawn = points(table, rows, chart).slice(-maxCandles);
  const data = aligned(
    table,
    drawn,
    candleParts.map((part) => chart[part]),
  );
  return { names: [...candleParts], data, isTime: hasTime(table, chart), remark: key };
}

/** The table must have rows. */
export function seriesOf(table: Table, chart: FullChart): Series {
  if (chart.kind === "bars") return bars(table, chart);
  return chart.kind === "candles" ? candles(table, chart) : lines(table, chart);
}
