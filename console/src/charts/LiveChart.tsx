import { query, type Answer } from "../shared/api";
import { Grid } from "../shared/Grid";
import { useLoaded, type Loaded } from "../shared/hooks";
import { Empty, ProblemNote } from "../shared/parts";
import { counted } from "../shared/values";
import { completed, type Chart } from "./chart";
import { Plot } from "./Plot";
import { seriesOf } from "./series";

const maxRows = 20_000;

/**
 * A chart asks again each second, and does not subscribe. So it starts full, has no gap after a restart, works
 * for tables and drafts too, and holds none of the six connections that a browser allows to a server.
 */
export function useChartRows({ sql, recent }: Chart): Loaded<Answer> {
  const request = { sql, preview: Math.max(recent, 1), maxRows }; // a preview can only read, whoever wrote the chart
  const key = sql.trim() === "" ? undefined : JSON.stringify(request);
  return useLoaded(key, (signal) => query(request, signal), { every: 1000, delay: 250 });
}

export function LiveChart({ chart, rows: { value: table, problem } }: { chart: Chart; rows: Loaded<Answer> }) {
  if (!table) return <ProblemNote problem={problem} />;
  if (table.rows.length === 0) return <Empty title="No rows yet">They appear here as they come.</Empty>;
  const full = completed(chart, table.columns);
  const series = full.kind === "table" ? undefined : seriesOf(table, full);
  const count = table.truncated ? `Only ${counted(maxRows, "row")} of more` : counted(table.rows.length, "row");
  return (
    <>
      {series ? (
        <Plot kind={full.kind} series={series} />
      ) : (
        <Grid label={chart.title} table={table} newestFirst={!/^\s*(select|with)\b/i.test(chart.sql)} />
      )}
      <p className="caption muted">{[series?.remark, count].filter(Boolean).join(" · ")}</p>
    </>
  );
}
