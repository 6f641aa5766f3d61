import { useState } from "react";
import { openInEditor } from "../editor/history";
import { query, type Fields, type SqlRequest, type Table } from "../shared/api";
import { Code } from "../shared/Code";
import { Grid } from "../shared/Grid";
import { useAction, useLoaded } from "../shared/hooks";
import { backquote, rowsQuery, sameName } from "../shared/names";
import { ProblemNote, Tabs } from "../shared/parts";
import { linkTo } from "../shared/route";
import { isStream, useServer } from "../shared/server";
import { counted, shortBytes, shortCount, shortDuration } from "../shared/values";
import { total, type Part } from "./model";

const shownRows = 200;
type Tab = "Overview" | "Operators" | "Latest rows" | "Rejected rows";

export function Details({ part }: { part: Part }) {
  const server = useServer();
  const [tab, setTab] = useState<Tab>("Overview");
  const action = useAction();
  const relation =
    part.relation ?? server.relations.find(({ name }) => sameName(name, part.query?.target ?? part.status.stream ?? ""));
  const tabs: Tab[] = ["Overview"];
  if (part.operators.length > 0) tabs.push("Operators");
  if (relation) tabs.push("Latest rows");
  tabs.push("Rejected rows");

  const text = part.query?.text ?? part.relation?.text;
  const isQuery = server.queries.some(({ text: other }) => other === text); // a materialized view is one too
  const isSuspended = part.status.suspended !== undefined;
  const unit = part.query?.partition ? `partition ${backquote(part.query.partition)}` : `query ${backquote(part.name)}`;
  const toggle = async () => {
    await query({ sql: `alter ${unit} ${isSuspended ? "resume" : "suspend"}` });
  };
  const rejected: SqlRequest = {
    sql: `select at, reason, detail, data from freshet.rejected where ${isQuery ? "query" : "stream"} = $1 order by at desc limit ${shownRows}`,
    params: [isQuery ? part.name : (relation?.name ?? "")],
  };
  return (
    <section className="details" aria-label="Details">
      <div className="toolbar">
        <h2 className="clip">{part.name}</h2>
        <span className="badge">{part.kind}</span>
        <span className="spacer" />
        {relation && (
          <a className="button" href={linkTo("charts", relation.name)}>
            Chart
          </a>
        )}
        {part.query && !part.query.partition && (
          <a className="button" href={linkTo("builder", part.name)}>
            Edit
          </a>
        )}
        {text && (!part.query || part.query.partition) && <button onClick={() => openInEditor(text)}>Open in the editor</button>}
        {isQuery && !server.readOnly && <button onClick={() => action.run(toggle)}>{isSuspended ? "Resume" : "Suspend"}</button>}
        <a className="button" href={linkTo("pipeline")} aria-label="Close">
          ✕
        </a>
      </div>
      <Tabs names={tabs} value={tab} onChange={setTab} />
      <div className="column">
        <ProblemNote problem={action.problem} />
        {tab === "Overview" && <Overview part={part} text={text} />}
        {tab === "Operators" && <Grid label="Operators" table={tableOf(part.operators)} />}
        {tab === "Latest rows" && relation && (
          <LiveRows
            request={{ sql: rowsQuery(relation, server.keywords), preview: shownRows, maxRows: shownRows }}
            newestFirst={isStream(relation)}
          />
        )}
        {tab === "Rejected rows" && <LiveRows request={rejected} />}
      </div>
    </section>
  );
}

/** The operators' columns that have a value, whichever the server has. */
function tableOf(rows: Fields[]): Table {
  const names = Object.keys(rows[0] ?? {}).filter((name) => name !== "query" && rows.some((row) => row[name] !== undefined));
  return {
    columns: names.map((name) => ({ name, type: rows.every((row) => /^\d*$/.test(row[name] ?? "")) ? "long" : "string" })),
    rows: rows.map((row) => names.map((name) => row[name] ?? "")),
  };
}

function LiveRows({ request, newestFirst }: { request: SqlRequest; newestFirst?: boolean }) {
  const { value, problem } = useLoaded(JSON.stringify(request), (signal) => query(request, signal), { every: 1000 });
  return value ? <Grid label="Rows" table={value} newestFirst={newestFirst} /> : <ProblemNote problem={problem} />;
}

function figuresOf({ status, operators, rate, rows, stateBytes, lag }: Part): [string, string][] {
  const count = (text?: string) => text && Number(text).toLocaleString("en");
  const duration = (text?: string) => text && shortDuration(Number(text));
  const figures = {
    "Rows a second": rate === undefined ? undefined : shortCount(rate),
    "Rows in": status.name && count(status.rows_in),
    [status.name ? "Rows out" : "Rows"]: count(String(rows)),
    Rejected: count(operators.length > 0 ? String(total(operators, "rejected")) : status.rejected),
    Missed: status.missed_rows === "0" ? undefined : count(status.missed_rows),
    Memory: shortBytes(stateBytes),
    Lag: lag === undefined ? undefined : shortDuration(lag),
    "CPU time": duration(status.cpu_seconds),
    State: status.state,
    Backlog: count(status.backlog_rows),
    Failures: count(status.failures),
  };
  return Object.entries(figures).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

function Overview({ part, text }: { part: Part; text?: string }) {
  const waiting = part.operators.filter((row) => row.waiting_for);
  const remarks = part.operators.flatMap((row) => [row.warning, row.unbounded && `Its state has no bound: ${row.unbounded}`]);
  return (
    <div className="overview">
      <div className="stack padded">
        {part.troubles.map(({ tone, label, detail }) => (
          <div key={label} className={`note ${tone}`}>
            {detail}
          </div>
        ))}
        <dl className="figures">
          {figuresOf(part).map(([label, value]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {waiting.map((row, i) => (
          <p key={i}>
            <b>{row.operator}</b> holds {counted(Number(row.waiting_rows), "row")}, waiting for {row.waiting_for}.
          </p>
        ))}
        {part.watermarks.map((row, i) => (
          <p key={i}>
            <b>Watermark</b> of {row.input || "the stream"}: {row.progress ?? "none yet"} {row.idle === "t" && "(idle)"}
          </p>
        ))}
        {[part.status.address, ...remarks].filter(Boolean).map((remark, i) => (
          <p key={i} className="muted">
            {remark}
          </p>
        ))}
      </div>
      {text && <Code label="Definition" value={text} />}
      {!text && part.relation && (
        <div className="list">
          <h3>Columns</h3>
          {part.relation.columns.map(({ name, type }) => (
            <div key={name} className="item">
              <code className="clip">{name}</code>
              <small>{type}</small>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
