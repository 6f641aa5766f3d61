import { useRef, useState } from "react";
import { openInBuilder } from "../builder/draft";
import { openInCharts } from "../charts/chart";
import { Code, type CodeHandle } from "../shared/Code";
import { useStored } from "../shared/hooks";
import { spell, spellRelation } from "../shared/names";
import { Tabs } from "../shared/parts";
import { useServer, usersRelations } from "../shared/server";
import "./editor.css";
import { clearHistory, draftKey, readHistory, remember } from "./history";
import { Results } from "./Results";
import { useRun } from "./run";
import templates from "./templates.json";

const shelves = ["Catalog", "Templates", "History"] as const;

export function Editor() {
  const server = useServer();
  const code = useRef<CodeHandle>(null);
  const [text, setText] = useStored(draftKey, "");
  const [history, setHistory] = useState(readHistory);
  const [shelf, setShelf] = useState<(typeof shelves)[number]>(usersRelations(server).length > 0 ? "Catalog" : "Templates");
  const { run, start, cancel, isRunning } = useRun(server.refresh);

  const keep = (sql: string) => {
    remember(sql);
    setHistory(readHistory());
  };
  const replaceText = (sql: string) => {
    if (!history.includes(text) && !templates.some((template) => template.sql === text)) keep(text);
    setText(sql);
  };
  const runChosen = () => {
    const chosen = code.current?.chosen();
    if (!chosen?.text.trim()) return;
    keep(chosen.text);
    void start(chosen.text, chosen.from);
  };
  const forget = () => {
    clearHistory();
    setHistory([]);
  };
  const chosenText = () => code.current?.chosen().text ?? text;
  const isBlank = text.trim() === "";
  return (
    <main className="editor">
      <aside className="side">
        <Tabs names={shelves} value={shelf} onChange={setShelf} />
        <div className="scroll list">
          {shelf === "Catalog" && <Catalog onPick={(name) => code.current?.insert(name)} />}
          {shelf === "Templates" && <Templates onPick={replaceText} />}
          {shelf === "History" && <History entries={history} onPick={replaceText} onClear={forget} />}
        </div>
      </aside>
      <div className="column">
        <div className="toolbar">
          <button className="primary" onClick={runChosen} disabled={isBlank}>
            Run
          </button>
          <button onClick={cancel} disabled={!isRunning}>
            Cancel
          </button>
          <span className="muted clip spacer">Ctrl+Enter runs the selection, or else everything</span>
          <button onClick={() => openInCharts(chosenText())} disabled={isBlank}>
            Chart it
          </button>
          <button onClick={() => openInBuilder(chosenText())} disabled={isBlank}>
            Open as blocks
          </button>
        </div>
        <Code
          ref={code}
          label="Statements"
          value={text}
          onChange={setText}
          onRun={runChosen}
          checks
          placeholder="Write a statement, or start from a template"
        />
        <Results run={run} onShowPlace={(from, to) => code.current?.select(from, to)} />
      </div>
    </main>
  );
}

function Catalog({ onPick }: { onPick: (name: string) => void }) {
  const server = useServer();
  const [open, setOpen] = useState<string>();
  const relations = [...usersRelations(server), ...server.relations.filter((relation) => relation.builtIn)];
  return relations.map((relation) => (
    <div key={relation.name}>
      <button
        className="item"
        aria-expanded={open === relation.name}
        onClick={() => setOpen(open === relation.name ? undefined : relation.name)}
      >
        <span className={relation.builtIn ? "clip muted" : "clip"}>{relation.name}</span>
        {!relation.builtIn && <small>{relation.kind}</small>}
      </button>
      {open === relation.name && (
        <div className="columns">
          {relation.columns.map(({ name, type }) => (
            <button key={name} className="item" onClick={() => onPick(spell(name, server.keywords))}>
              <code className="clip">{name}</code>
              <small>{type}</small>
            </button>
          ))}
          <button
            className="item muted"
            onClick={() => onPick(`select * from ${spellRelation(relation, server.keywords)} limit 100;\n`)}
          >
            Write a select
          </button>
        </div>
      )}
    </div>
  ));
}

function Templates({ onPick }: { onPick: (sql: string) => void }) {
  return [...Map.groupBy(templates, (template) => template.group)].map(([group, members]) => (
    <section key={group}>
      <h3>{group}</h3>
      {members.map(({ name, about, sql }) => (
        <button key={name} className="item tall" onClick={() => onPick(sql)}>
          {name}
          <small className="clip" title={about}>
            {about}
          </small>
        </button>
      ))}
    </section>
  ));
}

function History({ entries, onPick, onClear }: { entries: string[]; onPick: (sql: string) => void; onClear: () => void }) {
  if (entries.length === 0) return <p className="muted padded">What you run is kept here, in this browser.</p>;
  return (
    <>
      {entries.map((sql) => (
        <button key={sql} className="item" title={sql} onClick={() => onPick(sql)}>
          <code className="clip">{sql}</code>
        </button>
      ))}
      <button className="item muted" onClick={onClear}>
        Clear the history
      </button>
    </>
  );
}
