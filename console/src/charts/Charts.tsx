import { useState } from "react";
import type { Table } from "../shared/api";
import { Code } from "../shared/Code";
import { useAction, useStored } from "../shared/hooks";
import { rowsQuery } from "../shared/names";
import { Choice, Dialog, Empty, ProblemNote, TextField, type Option } from "../shared/parts";
import { goTo, useRoute } from "../shared/route";
import { useServer, usersRelations, type Relation } from "../shared/server";
import { isInstant, isNumeric } from "../shared/values";
import { usePins } from "./Boards";
import { candleParts, chartKinds, completed, draftKey, newChart, type Axes, type Chart } from "./chart";
import "./charts.css";
import { LiveChart, useChartRows } from "./LiveChart";
import { rowsByKey } from "./series";
import { pin } from "./store";

const recentChoices = [200, 2000, 20_000, 200_000].map((n): Option => [String(n), `The latest ${n.toLocaleString("en")} rows`]);

export function Charts() {
  const server = useServer();
  const { item } = useRoute();
  const [draft, setDraft] = useStored(draftKey, newChart("", ""));
  const [isPinning, setPinning] = useState(false);
  const relations = usersRelations(server);
  const chartOf = (relation: Relation) => newChart(relation.name, rowsQuery(relation, server.keywords));

  // A link to a relation shows its chart, which becomes the draft once it is changed.
  const linked = server.relations.find(({ name }) => name === item);
  const chart = linked ? chartOf(linked) : draft;
  const change = (changes: Partial<Chart>) => {
    setDraft({ ...chart, ...changes });
    if (linked) location.replace("#/charts");
  };
  const rows = useChartRows(chart);
  const source = relations.find((relation) => chartOf(relation).sql === chart.sql);
  return (
    <main className="charts">
      <aside className="side">
        <div className="scroll stack padded">
          <Choice
            label="Show"
            value={source?.name ?? ""}
            options={[["", chart.sql ? "A query" : "Choose…"], ...relations.map(({ name }) => name)]}
            onChange={(name) => goTo("charts", name)}
          />
          <Choice
            label="Of each stream, read"
            value={String(chart.recent)}
            options={recentChoices}
            onChange={(n) => change({ recent: Number(n) })}
          />
          {rows.value && <Settings chart={chart} table={rows.value} onChange={change} />}
          <button className="primary" disabled={!rows.value || server.readOnly} onClick={() => setPinning(true)}>
            Pin to a board
          </button>
        </div>
      </aside>
      <div className="column">
        <Code
          label="Query"
          value={chart.sql}
          onChange={(sql) => change({ sql })}
          checks
          placeholder="Or write any query. It is only read, never defined."
        />
        <div className="column figure">
          {chart.sql.trim() === "" ? (
            <Empty title="Choose what to chart">
              <p>Any stream, table, view or draft of a query can be drawn, and follows its rows as they come.</p>
            </Empty>
          ) : (
            <LiveChart chart={chart} rows={rows} />
          )}
        </div>
      </div>
      {isPinning && <PinDialog chart={chart} onClose={() => setPinning(false)} />}
    </main>
  );
}

function Settings({ chart, table, onChange }: { chart: Chart; table: Table; onChange: (changes: Partial<Chart>) => void }) {
  const full = completed(chart, table.columns);
  const all = table.columns.map(({ name }) => name);
  const numbers = table.columns.filter(isNumeric).map(({ name }) => name);
  const times = table.columns.filter(isInstant).map(({ name }) => name);
  const axis = (name: keyof Axes, label: string, options: Option[]) => (
    <Choice key={name} label={label} value={full[name]} options={options} onChange={(value) => onChange({ [name]: value })} />
  );
  const across = axis("x", "Across", [...times, ...numbers, ["", "The order of the rows"]]);
  const keys =
    full.kind === "candles" && full.key
      ? rowsByKey(table, full.key)
          .map(([key]) => key)
          .slice(0, 500)
      : [];
  return (
    <>
      <Choice
        label="As"
        value={full.kind}
        options={Object.entries(chartKinds)}
        onChange={(kind) => onChange({ kind: kind as Chart["kind"], x: undefined })}
      />
      {full.kind === "lines" && [
        across,
        axis("y", "Value", numbers),
        axis("key", "A line for each", [["", "(one line)"], ...all]),
      ]}
      {full.kind === "bars" && [axis("x", "A bar for each", all), axis("y", "Its latest", numbers)]}
      {full.kind === "candles" && (
        <>
          {across}
          <div className="row fields">
            {candleParts.map((part) => axis(part, part.charAt(0).toUpperCase() + part.slice(1), numbers))}
          </div>
          {axis("key", "Key", [["", "(none)"], ...all])}
          {keys[0] !== undefined && (
            <Choice label="Only" value={chart.only ?? keys[0]} options={keys} onChange={(only) => onChange({ only })} />
          )}
        </>
      )}
    </>
  );
}

function PinDialog({ chart, onClose }: { chart: Chart; onClose: () => void }) {
  const server = useServer();
  const [title, setTitle] = useState(chart.title);
  const [board, setBoard] = useStored("board", "Main");
  const boards = new Set(usePins(0).value?.map((pinned) => pinned.board));
  const action = useAction();
  const save = async () => {
    await pin(board.trim(), { ...chart, title });
    server.refresh();
    goTo("boards", board.trim());
  };
  return (
    <Dialog title="Pin to a board" onClose={onClose}>
      <form
        className="stack"
        onSubmit={(e) => {
          e.preventDefault();
          void action.run(save);
        }}
      >
        <TextField label="Title" value={title} onChange={setTitle} />
        <TextField label="Board, new or existing" value={board} onChange={setBoard} list="boards" />
        <datalist id="boards">
          {[...boards].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <ProblemNote problem={action.problem} />
        <div className="row">
          <button className="primary" disabled={board.trim() === "" || action.isBusy}>
            Pin
          </button>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Dialog>
  );
}
