import { useState } from "react";
import type { Table } from "../shared/api";
import { Grid } from "../shared/Grid";
import { Empty, ProblemNote } from "../shared/parts";
import { counted, csvOf, shortDuration } from "../shared/values";
import { maxLiveRows, type Outcome, type Run } from "./run";

function download(table: Table) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([csvOf(table)], { type: "text/csv" }));
  link.download = "result.csv";
  link.click();
  URL.revokeObjectURL(link.href);
}

function summaryOf({ table, count, tag, isLive, isTruncated }: Outcome): string {
  if (!table) return tag ?? "";
  if (isTruncated) return `The first ${counted(count, "row")}; there are more`;
  if (isLive && count > maxLiveRows) return `${counted(count, "row")}; the latest ${maxLiveRows.toLocaleString("en")} are kept`;
  return counted(count, "row");
}

const stateLabels = { running: "Running", reconnecting: "Reconnecting", done: "Done", failed: "Failed", cancelled: "Cancelled" };

export function Results({ run, onShowPlace }: { run?: Run; onShowPlace: (from: number, to: number) => void }) {
  // A choice holds only for the run in which it was made.
  const [choice, setChoice] = useState<Outcome>();
  if (!run) {
    return (
      <Empty title="No results yet">
        <p>
          A query that starts with <code>from</code> and ends in <code>insert into</code> keeps running on the server. Without
          that ending it runs once, over the rows that its streams have kept.
        </p>
      </Empty>
    );
  }
  const { outcomes, problem, offset } = run;
  const shown = outcomes.find((outcome) => outcome === choice) ?? outcomes.at(-1);
  const table = shown?.table;
  const place = problem?.place;
  return (
    <section className="column results" aria-label="Results">
      <div className="toolbar">
        <span className={`badge ${problem ? "bad" : ""}`}>{stateLabels[run.state]}</span>
        {outcomes.length > 1 && shown ? (
          <select
            aria-label="Statement"
            value={outcomes.indexOf(shown)}
            onChange={(e) => setChoice(outcomes[Number(e.target.value)])}
          >
            {outcomes.map((outcome, i) => (
              <option key={i} value={i}>
                {i + 1}. {summaryOf(outcome)}
              </option>
            ))}
          </select>
        ) : (
          <span>{shown && summaryOf(shown)}</span>
        )}
        <span className="muted spacer">{shortDuration(run.seconds)}</span>
        {place && <button onClick={() => onShowPlace(offset + place.from, offset + place.to)}>Show the place</button>}
        {table && <button onClick={() => download(table)}>Download CSV</button>}
      </div>
      <ProblemNote problem={problem} />
      {run.notices.length > 0 && (
        <div className="notices stack padded">
          {run.notices.map((notice, i) => (
            <ProblemNote key={i} problem={notice} tone="warn" />
          ))}
        </div>
      )}
      {table && <Grid label="Result" table={table} newestFirst={shown.isLive} />}
    </section>
  );
}
