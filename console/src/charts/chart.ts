import type { Column } from "../shared/api";
import { writeStored } from "../shared/hooks";
import { sameName } from "../shared/names";
import { goTo } from "../shared/route";
import { isInstant, isNumeric } from "../shared/values";

export const chartKinds = { lines: "Lines", bars: "Bars", candles: "Candlesticks", table: "Table" };
export const candleParts = ["open", "high", "low", "close"] as const;

/** The columns that a chart draws, by name. An empty x is the number of the row, and an empty key is none. */
export type Axes = Record<"x" | "y" | "key" | (typeof candleParts)[number], string>;

/** A chart as a board stores it. What is absent is guessed from the columns. */
export interface Chart extends Partial<Axes> {
  title: string;
  sql: string;
  /** How many of the latest rows of each stream the query reads. */
  recent: number;
  kind?: keyof typeof chartKinds;
  /** The one key whose candles are drawn. */
  only?: string;
}

export type FullChart = Chart & Axes & { kind: keyof typeof chartKinds };

export const draftKey = "chart";

export function newChart(title: string, sql: string): Chart {
  return { title, sql, recent: 2000 };
}

export function openInCharts(sql: string) {
  writeStored(draftKey, newChart("Draft", sql));
  goTo("charts");
}

/** Fills in what a chart leaves open, and replaces columns that are gone. */
export function completed(chart: Chart, columns: Column[]): FullChart {
  const numbers = columns.filter(isNumeric).map(({ name }) => name);
  const time = columns.find(isInstant)?.name;
  const text = columns.find(({ type }) => /^(string|char)/.test(type))?.name;
  const named = (wanted: string) => numbers.find((name) => sameName(name, wanted));
  const guessKind = () => {
    if (numbers.length === 0) return "table";
    if (time && candleParts.every(named)) return "candles";
    return text && !time ? "bars" : "lines";
  };
  const kind = chart.kind ?? guessKind();
  const pick = (axis: keyof Axes, guess = "") => {
    const chosen = chart[axis];
    return chosen !== undefined && (chosen === "" || columns.some(({ name }) => name === chosen)) ? chosen : guess;
  };
  const value = named("close") ?? numbers[0];
  return {
    ...chart,
    kind,
    x: pick("x", kind === "bars" ? (text ?? time) : time),
    y: pick("y", value),
    key: pick("key", text),
    open: pick("open", named("open") ?? value),
    high: pick("high", named("high") ?? value),
    low: pick("low", named("low") ?? value),
    close: pick("close", value),
  };
}
