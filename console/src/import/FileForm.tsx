import { useRef, useState } from "react";
import { relationId } from "../pipeline/model";
import { query, type Column } from "../shared/api";
import { Grid } from "../shared/Grid";
import { useAction, useLoaded } from "../shared/hooks";
import { columnTypes } from "../shared/language";
import { backquote, freeName, rowsQuery, sameName } from "../shared/names";
import { Choice, ProblemNote, TextField, type Option } from "../shared/parts";
import { linkTo } from "../shared/route";
import { useServer } from "../shared/server";
import { counted, shortBytes } from "../shared/values";
import { firstLines, sampleOf, streamName, upload } from "./upload";

interface Inferred {
  columns: Column[];
  notes?: string[];
}

interface Report {
  loaded: boolean;
  rows: number;
  unreadable: number;
  rejects?: { line: number; detail: string; text: string }[];
  warnings?: string[];
}

const kinds: Option[] = [
  ["stream", "Stream, for queries to read"],
  ["table", "Table, to look things up in"],
];

export function FileForm({ file }: { file: File }) {
  const server = useServer();
  const [name, setName] = useState(() =>
    freeName(
      streamName(file.name),
      server.relations.map((relation) => relation.name),
    ),
  );
  const [kind, setKind] = useState("stream");
  const [options, setOptions] = useState("");
  // What the user has changed, by the column's name in the file.
  const [corrections, setCorrections] = useState(new Map<string, Column>());
  const [progress, setProgress] = useState(0);
  const [report, setReport] = useState<Report>();
  const action = useAction();
  const loading = useRef<AbortController>(null);

  const optionParameters = options
    .split(/\s+(?=[\w.]+=)/)
    .filter((option) => option.trim())
    .map((option) => ["option", option.trim()]);
  const inferred = useLoaded(
    options,
    (signal) => upload<Inferred>("infer", optionParameters, sampleOf(file), setProgress, signal),
    { delay: options ? 400 : 0 },
  );
  const start = useLoaded("", () => firstLines(file)).value;
  const inFile = inferred.value?.columns ?? [];
  const columns = inFile.map((column) => corrections.get(column.name) ?? column);
  const existing = server.relations.find((relation) => sameName(relation.name, name));

  const load = async (skipsUnreadable: boolean) => {
    loading.current = new AbortController();
    setReport(undefined);
    setProgress(0);
    const parameters = [["into", name], ...optionParameters];
    if (skipsUnreadable) parameters.push(["unreadable", "skip"]);
    if (!existing) {
      const definitions = columns.map((column) => `${backquote(column.name)} ${column.type}`);
      await query({ sql: `define ${kind} ${backquote(name)} (${definitions.join(", ")})` });
      parameters.push(...inFile.map((column) => ["column", column.name]));
    }
    let outcome: Report | undefined;
    try {
      outcome = await upload<Report>("load", parameters, file, setProgress, loading.current.signal);
      setReport(outcome);
    } finally {
      // A load that failed leaves nothing behind, so that the columns can still be corrected.
      if (!existing && !outcome?.loaded) await query({ sql: `drop ${kind} ${backquote(name)}` });
      server.refresh();
    }
  };

  if (report?.loaded) return <Loaded name={name} report={report} />;
  const isReady = inferred.isCurrent && columns.length > 0 && name.trim() !== "" && !action.isBusy;
  return (
    <section className="card stack">
      <h2>
        {file.name} <span className="badge">{shortBytes(file.size)}</span>
      </h2>
      {start && <pre className="note start">{start}</pre>}
      <div className="row fields">
        <TextField label="Load into" value={name} onChange={setName} />
        {!existing && <Choice label="A new" value={kind} options={kinds} onChange={setKind} />}
        <TextField
          label="Options, if it is misread"
          placeholder="dates=dmy zone=Europe/Berlin"
          value={options}
          onChange={setOptions}
        />
      </div>
      <ProblemNote problem={inferred.problem} />
      {inferred.value?.notes?.map((note) => (
        <div key={note} className="note warn">
          {note}
        </div>
      ))}
      {existing && !action.isBusy ? (
        <div className="note">
          The rows are added to the {existing.kind} {existing.name}, whose columns are found in the file by name.
        </div>
      ) : (
        <ColumnsForm
          inFile={inFile}
          columns={columns}
          onChange={(original, column) => setCorrections(new Map(corrections).set(original, column))}
        />
      )}
      <ProblemNote problem={action.problem} />
      {report && <Rejects report={report} />}
      <div className="row">
        <button className="primary" disabled={!isReady} onClick={() => action.run(() => load(false))}>
          Load
        </button>
        {report && report.rows > 0 && (
          <button disabled={!isReady} onClick={() => action.run(() => load(true))}>
            Load only the readable rows
          </button>
        )}
        {action.isBusy && <button onClick={() => loading.current?.abort()}>Cancel</button>}
        {(action.isBusy || !inferred.isCurrent) && (
          <progress className="spacer" aria-label="Progress" value={progress < 1 ? progress : undefined} />
        )}
      </div>
    </section>
  );
}

interface ColumnsProps {
  inFile: Column[];
  columns: Column[];
  onChange: (nameInFile: string, column: Column) => void;
}

function ColumnsForm({ inFile, columns, onChange }: ColumnsProps) {
  if (columns.length === 0) return null;
  return (
    <div className="columns-form">
      <h3>In the file</h3>
      <h3>Name</h3>
      <h3>Type</h3>
      {columns.map((column, i) => {
        const { name: original, type: guessed } = inFile[i] ?? column;
        return [
          <code key={`${i} file`} className="clip">
            {original}
          </code>,
          <input
            key={`${i} name`}
            aria-label={`Name of ${original}`}
            value={column.name}
            onChange={(e) => onChange(original, { ...column, name: e.target.value })}
          />,
          <select
            key={`${i} type`}
            aria-label={`Type of ${original}`}
            value={column.type}
            onChange={(e) => onChange(original, { ...column, type: e.target.value })}
          >
            {[...new Set([...columnTypes, guessed])].map((type) => (
              <option key={type}>{type}</option>
            ))}
          </select>,
        ];
      })}
    </div>
  );
}

function Rejects({ report: { loaded, unreadable, rejects = [], warnings = [] } }: { report: Report }) {
  const columns = [
    { name: "line", type: "long" },
    { name: "cause", type: "string" },
    { name: "text", type: "string" },
  ];
  const rows = rejects.map(({ line, detail, text }) => [String(line), detail, text]);
  return (
    <>
      {warnings.map((warning) => (
        <div key={warning} className="note warn">
          {warning}
        </div>
      ))}
      {unreadable > 0 && (
        <>
          <div className={loaded ? "note warn" : "note bad"} role="alert">
            {counted(unreadable, "row")} could not be read
            {loaded ? "." : ", so nothing was loaded. Correct a type or an option, or load the rest."}
          </div>
          <div className="card rows">
            <Grid label="Unreadable rows" table={{ columns, rows }} />
          </div>
        </>
      )}
    </>
  );
}

function Loaded({ name, report }: { name: string; report: Report }) {
  const server = useServer();
  const relation = server.relations.find((other) => sameName(other.name, name));
  const sql = relation && rowsQuery(relation, server.keywords);
  const count = useLoaded(relation?.name, (signal) => query({ sql: `select count(*) from ${backquote(name)}` }, signal));
  const kept = Number(count.value?.rows[0]?.[0] ?? Infinity);
  const sample = useLoaded(sql, (signal) => query({ sql: sql ?? "", preview: 100, maxRows: 100 }, signal));
  return (
    <section className="card stack">
      <h2 role="status">
        Loaded {counted(report.rows, "row")} into {name}
      </h2>
      <Rejects report={report} />
      {kept < report.rows && (
        <div className="note warn">
          Only {counted(kept, "row")} are kept. To keep them all, load them into a table, or into a stream with a larger @retain.
        </div>
      )}
      {sample.value && (
        <div className="card rows">
          <Grid label="Loaded rows" table={sample.value} />
        </div>
      )}
      <div className="row">
        <a className="button primary" href={linkTo("builder")}>
          Build a query
        </a>
        <a className="button" href={linkTo("charts", relation?.name)}>
          Chart it
        </a>
        <a className="button" href={linkTo("pipeline", relationId(name))}>
          See it in the pipeline
        </a>
      </div>
    </section>
  );
}
