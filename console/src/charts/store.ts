// Boards are rows of an ordinary table, so they are as durable as any, and the same rights apply.
import { fieldsOf, query } from "../shared/api";
import { chartsTable } from "../shared/server";
import { newChart, type Chart } from "./chart";

export interface Pin {
  id: string;
  board: string;
  chart: Chart;
}

/** Anyone who may write can put anything in the table, and one such row must not spoil its board. */
function parseChart(text: string): Chart {
  try {
    const chart = JSON.parse(text) as Record<string, unknown>;
    const isWellFormed = Object.entries(chart).every(
      ([name, value]) => typeof value === (name === "recent" ? "number" : "string"),
    );
    if (isWellFormed) return { ...newChart("", ""), ...chart };
  } catch {
    // It is shown as unreadable.
  }
  return newChart("Unreadable chart", "");
}

export async function loadPins(signal: AbortSignal): Promise<Pin[]> {
  const rows = fieldsOf(await query({ sql: `select id, board, chart from ${chartsTable} order by id` }, signal));
  return rows.map(({ id = "", board = "", chart = "" }) => ({ id, board, chart: parseChart(chart) }));
}

export async function pin(board: string, chart: Chart) {
  const id = `${new Date().toISOString()} ${Math.random().toString(36).slice(2, 8)}`;
  await query({ sql: `create table if not exists ${chartsTable} (id text primary key, board text, chart text)` });
  await query({ sql: `insert into ${chartsTable} values ($1, $2, $3)`, params: [id, board, JSON.stringify(chart)] });
}

export async function unpin(id: string) {
  await query({ sql: `delete from ${chartsTable} where id = $1`, params: [id] });
}
