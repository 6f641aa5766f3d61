import { ReactFlowProvider, type XYPosition } from "@xyflow/react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { openInCharts } from "../charts/chart";
import { openInEditor } from "../editor/history";
import { call, query, type Problem } from "../shared/api";
import { Code } from "../shared/Code";
import { Grid } from "../shared/Grid";
import { useLoaded } from "../shared/hooks";
import { sameName } from "../shared/names";
import { Empty, ProblemNote } from "../shared/parts";
import { linkTo, useRoute } from "../shared/route";
import { isStream, useServer, usersRelations } from "../shared/server";
import "./builder.css";
import { Canvas } from "./Canvas";
import { alterText, Deploy } from "./Deploy";
import { inputColumns, withInput, withoutPlaces, type Diagram, type Review, type Selection } from "./diagram";
import { draftOfText, emptyDraft, useDraft } from "./draft";
import { Inspector } from "./Inspector";
import { newBlock, piecesOf, type Piece } from "./library";
import { Palette } from "./Palette";
import { freePlace, tidied } from "./wires";

const previewRows = 500;
const notBlocks = "0A000";

function usePreview(sql: string | undefined) {
  const load = (signal: AbortSignal) => query({ sql: sql ?? "", preview: previewRows, maxRows: 4 * previewRows }, signal);
  return useLoaded(sql || undefined, load, { every: 3000 });
}

/** Gives the blocks of an edited text the places that they had, or new ones if there are others now. */
function placedLike(diagram: Diagram, earlier: Diagram): Diagram {
  const blocks = diagram.blocks.map((block) => ({
    ...block,
    at: earlier.blocks.find(({ name }) => sameName(name, block.name))?.at,
  }));
  const named = { ...diagram, blocks, name: diagram.name || earlier.name };
  return blocks.every((block) => block.at) ? named : tidied(named);
}

export function Builder() {
  const server = useServer();
  const { item: linkedQuery } = useRoute();
  const { draft, edit, amend, undo, redo, canUndo, canRedo } = useDraft();
  const { diagram, typed, isStale } = draft;
  const [selection, select] = useState<Selection>("input");
  const [isDeploying, setDeploying] = useState(false);
  const [tidyings, setTidyings] = useState(0);
  const pieces = useMemo(() => piecesOf(server.functions), [server.functions]);
  const change = (next: Diagram, what?: string) => edit(() => ({ diagram: next }), what);

  // A deployed query opens as blocks if it can, and otherwise in the editor.
  useLoaded(linkedQuery, async (signal) => {
    const deployed = server.queries.find(({ name }) => name === linkedQuery);
    const parsed = deployed && (await call<{ problem?: Problem }>("blocks/parse", { sql: deployed.text }, signal));
    history.replaceState(null, "", linkTo("builder"));
    if (deployed && parsed?.problem) openInEditor(alterText(deployed.name, deployed.text));
    else if (deployed) edit(() => draftOfText(deployed.text, deployed.name));
  });

  const reading = useLoaded(
    isStale ? typed : undefined,
    async (signal) => {
      const parsed = await call<{ diagram?: Diagram; problem?: Problem }>("blocks/parse", { sql: typed }, signal);
      amend((now) => (parsed.diagram && now.typed === typed ? { typed, diagram: placedLike(parsed.diagram, now.diagram) } : now));
      return parsed.problem;
    },
    { delay: 300 },
  );
  const textProblem = reading.isCurrent ? (reading.value ?? reading.problem) : undefined;

  const hasInput = diagram.inputs.length > 0;
  const sent = withoutPlaces(diagram);
  const printing = useLoaded(
    hasInput ? JSON.stringify(sent) : undefined,
    (signal) => call<Review>("blocks/print", sent, signal),
    { delay: 120 },
  );
  const review = printing.value;
  const text = typed ?? review?.sql ?? "";
  const isSound = review !== undefined && !review.input && !review.output && !review.blocks.some(Boolean);
  const isReady = isSound && printing.isCurrent && !isStale;
  const values = usePreview(review?.preview);
  const result = usePreview(isSound ? review.sql : undefined);
  const shown = isSound ? result : values;

  const add = (piece: Piece, at?: XYPosition) => {
    const taken = [...inputColumns(diagram, server), ...diagram.blocks].map(({ name }) => name);
    const block = { ...newBlock(piece, diagram.blocks, taken), at: at ?? freePlace(diagram.blocks) };
    change({ ...diagram, blocks: [...diagram.blocks, block] });
    select(diagram.blocks.length);
  };

  const tidy = () => {
    edit((now) => ({ ...now, diagram: tidied(now.diagram) }));
    setTidyings(tidyings + 1);
  };

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    // The text has an undo of its own.
    if (event.defaultPrevented || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) redo();
    else undo();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  const chosen = typeof selection === "number" && selection >= diagram.blocks.length ? "input" : selection;
  return (
    <main className="builder">
      <Palette pieces={pieces} isEnabled={hasInput} onAdd={add} />
      <div className="toolbar">
        <button onClick={() => edit(() => emptyDraft)}>New</button>
        <button onClick={undo} disabled={!canUndo} title="Ctrl+Z">
          Undo
        </button>
        <button onClick={redo} disabled={!canRedo} title="Ctrl+Y">
          Redo
        </button>
        <button onClick={tidy} disabled={!hasInput}>
          Tidy
        </button>
        <span className="spacer" />
        <button onClick={() => openInCharts(text)} disabled={!isReady}>
          Chart it
        </button>
        <button
          className="primary"
          onClick={() => setDeploying(true)}
          disabled={!isReady || server.readOnly}
          title={server.readOnly ? "You are read-only" : undefined}
        >
          Deploy…
        </button>
      </div>
      <div className="column canvas">
        {hasInput ? (
          <ReactFlowProvider>
            <Canvas
              diagram={diagram}
              pieces={pieces}
              review={review}
              values={values.value}
              tidyings={tidyings}
              selection={chosen}
              onSelect={select}
              onChange={change}
              onMove={(moved) => edit((now) => ({ ...now, diagram: moved }), "places")}
              onAdd={add}
            />
          </ReactFlowProvider>
        ) : (
          <FirstInput diagram={diagram} onChange={change} />
        )}
      </div>
      <section className="column preview" aria-label="Preview">
        <h3>
          {isSound || !hasInput ? "Result" : "Columns so far"}, over the latest {previewRows} rows
        </h3>
        <ProblemNote problem={printing.problem ?? shown.problem} />
        {shown.value && <Grid label="Preview" table={shown.value} newestFirst />}
      </section>
      <section className="inspector scroll" aria-label="Settings">
        {hasInput && (
          <Inspector key={chosen} diagram={diagram} pieces={pieces} review={review} selection={chosen} onChange={change} />
        )}
        {!hasInput && <p className="muted padded">The settings of the block that you choose appear here.</p>}
      </section>
      <section className="column text" aria-label="Text">
        <h3>The same as text</h3>
        <Code
          label="Query text"
          value={text}
          placeholder="Or paste a query here"
          onChange={(next) => edit((now) => ({ ...now, typed: next, isStale: true }), "text")}
        />
        {text.trim() !== "" && <ProblemNote problem={textProblem} />}
        {textProblem?.code === notBlocks && <button onClick={() => openInEditor(text)}>Open in the editor</button>}
      </section>
      {isDeploying && review && (
        <Deploy diagram={diagram} text={text} unnamed={review.unnamed} onClose={() => setDeploying(false)} />
      )}
    </main>
  );
}

function FirstInput({ diagram, onChange }: { diagram: Diagram; onChange: (diagram: Diagram) => void }) {
  const server = useServer();
  const streams = usersRelations(server).filter(isStream);
  const [search, setSearch] = useState("");
  const maxOffered = 20;
  if (streams.length === 0) {
    return (
      <Empty title="There is no stream to build on yet">
        <a className="button primary" href={linkTo("import")}>
          Import a file
        </a>
      </Empty>
    );
  }
  return (
    <Empty title="Which stream do you want to read?">
      <p>Then add blocks from the left. Each makes one new column.</p>
      {streams.length > maxOffered && (
        <input type="search" aria-label="Find a stream" placeholder="Find a stream" onChange={(e) => setSearch(e.target.value)} />
      )}
      <div className="row">
        {streams
          .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
          .slice(0, maxOffered)
          .map((stream) => (
            <button key={stream.name} onClick={() => onChange(withInput(diagram, stream, server))}>
              {stream.name}
            </button>
          ))}
      </div>
    </Empty>
  );
}
