// The settings of what is chosen on the canvas. Every wire is also a field here, so the keyboard can do all that the mouse can.
import { useState } from "react";
import { sameName, spell } from "../shared/names";
import { Choice, ProblemNote, TextField, type Option } from "../shared/parts";
import { isStream, useServer, usersRelations } from "../shared/server";
import { isInstant } from "../shared/values";
import {
  inputColumns,
  noWindow,
  renamed,
  withBlock,
  withInput,
  withoutBlock,
  type Block,
  type BlockWindow,
  type Diagram,
  type Input,
  type Review,
  type Selection,
} from "./diagram";
import { inputLabels, pieceFor, type Piece } from "./library";

interface Editing {
  diagram: Diagram;
  /** What names the field, so that typing in it is undone as one step. */
  onChange: (diagram: Diagram, what?: string) => void;
}

const columnList = "builder-columns";

export function Inspector({
  pieces,
  review,
  selection,
  ...editing
}: Editing & { pieces: Piece[]; review?: Review; selection: Selection }) {
  const server = useServer();
  const { diagram } = editing;
  const block = typeof selection === "number" ? diagram.blocks[selection] : undefined;
  const usable = [...inputColumns(diagram, server), ...diagram.blocks.filter((other) => other !== block)];
  const problem = typeof selection === "number" ? review?.blocks[selection] : review?.[selection];
  return (
    <div className="stack padded">
      {selection === "input" && <InputSettings {...editing} />}
      {selection === "output" && <OutputSettings {...editing} />}
      {block && <BlockSettings {...editing} block={block} index={Number(selection)} piece={pieceFor(block, pieces)} />}
      <ProblemNote problem={problem ?? undefined} />
      <datalist id={columnList}>
        {usable.map(({ name }, i) => (
          <option key={i} value={spell(name, server.keywords)} />
        ))}
      </datalist>
    </div>
  );
}

/** Shows a time without the quotes that the language needs around it. */
function TimeField({ label, value, onChange }: { label: string; value: string; onChange: (value: string) => void }) {
  const quote = (text: string) => (/^\d{4}-[^']*$/.test(text) ? `'${text}'` : text);
  return (
    <TextField
      label={label}
      placeholder="2026-01-05 09:30"
      value={value.replace(/^'(\d{4}-[^']*)'$/, "$1")}
      onChange={(text) => onChange(quote(text))}
    />
  );
}

function InputSettings({ diagram, onChange }: Editing) {
  const server = useServer();
  const streams = usersRelations(server).filter(isStream);
  const times = inputColumns(diagram, server)
    .filter((column) => isInstant(column) || column.type === "long")
    .map(({ name }): [string, string] => [spell(name, server.keywords), name]);
  const set = (changes: Partial<Diagram>) => onChange({ ...diagram, ...changes }, Object.keys(changes).join());
  const addStream = (name: string) => {
    const stream = streams.find((other) => other.name === name);
    if (stream) onChange(withInput(diagram, stream, server));
  };
  return (
    <>
      <h2>Input</h2>
      {diagram.inputs.map((input, i) => {
        const setInput = (changes: Partial<Input>) => set({ inputs: diagram.inputs.with(i, { ...input, ...changes }) });
        return (
          <div key={i} className="card stack input" role="group" aria-label={input.stream}>
            <div className="row">
              <b className="clip spacer">{input.stream}</b>
              <button className="quiet" onClick={() => onChange({ ...diagram, inputs: diagram.inputs.toSpliced(i, 1) })}>
                Remove
              </button>
            </div>
            <div className="row fields">
              <Choice
                label="Put in order by"
                value={input.reorderBy}
                options={[["", "(as they come)"], ...times]}
                onChange={(reorderBy) => setInput({ reorderBy, reorderWait: input.reorderWait || "1 sec" })}
              />
              {input.reorderBy && (
                <TextField
                  label="Wait for late rows"
                  value={input.reorderWait}
                  onChange={(reorderWait) => setInput({ reorderWait })}
                />
              )}
            </div>
            {input.steps && <TextField label="Filters and steps" value={input.steps} onChange={(steps) => setInput({ steps })} />}
          </div>
        );
      })}
      <div className="row fields">
        <Choice
          label="Time column"
          value={diagram.time}
          options={[...times, ["", "(the clock)"]]}
          onChange={(time) => set({ time })}
        />
        <Choice
          label="Merge with"
          value=""
          options={[["", "Another stream…"], ...streams.map(({ name }) => name)]}
          onChange={addStream}
        />
      </div>
      <div className="row fields">
        <TimeField label="Start (optional)" value={diagram.from} onChange={(from) => set({ from })} />
        <TimeField label="End (optional)" value={diagram.to} onChange={(to) => set({ to })} />
      </div>
    </>
  );
}

function OutputSettings({ diagram, onChange }: Editing) {
  const field = (name: "name" | "target" | "where" | "select" | "partitionBy") => ({
    value: diagram[name],
    onChange: (value: string) => onChange({ ...diagram, [name]: value }, name),
  });
  return (
    <>
      <h2>Output</h2>
      <div className="row fields">
        <TextField label="Name of the query" {...field("name")} />
        <TextField label="Write to the stream" {...field("target")} />
      </div>
      <TextField label="Keep rows where" placeholder="all rows" list={columnList} {...field("where")} />
      <TextField label="Columns, with commas between them" placeholder="all columns" {...field("select")} />
      <TextField label="Also split into a stream for each" placeholder="no split" list={columnList} {...field("partitionBy")} />
    </>
  );
}

/** A name takes effect when its field is left, so that no wire follows a half-typed name to another column. */
function NameField({ name, taken, onRename }: { name: string; taken: string[]; onRename: (name: string) => void }) {
  const [typed, setTyped] = useState<string>();
  const wanted = (typed ?? name).trim();
  const isTaken = typed !== undefined && taken.some((other) => sameName(other, wanted));
  const commit = () => {
    if (wanted !== "" && wanted !== name && !isTaken) onRename(wanted);
    setTyped(undefined);
  };
  return (
    <label className="field">
      <span>{isTaken ? "Another column has that name" : "Column name"}</span>
      <input
        value={typed ?? name}
        spellCheck={false}
        onChange={(e) => setTyped(e.target.value)}
        onBlur={commit}
        onKeyDown={(e) => e.key === "Enter" && commit()}
      />
    </label>
  );
}

function BlockSettings({ diagram, onChange, block, index, piece }: Editing & { block: Block; index: number; piece?: Piece }) {
  const server = useServer();
  const set = (changes: Partial<Block>, what: string) => onChange(withBlock(diagram, index, changes), `${index} ${what}`);
  const others = [...inputColumns(diagram, server), ...diagram.blocks.filter((other) => other !== block)].map(({ name }) => name);
  const labels = inputLabels(block, piece);
  const takesMore = block.kind === "function" && (!piece || piece.repeats || block.args.length < piece.all.length);
  const takesFewer = block.kind === "function" && block.args.length > (piece?.required.length ?? 0);
  const groups = others.map((name): Option => [spell(name, server.keywords), name]);
  return (
    <>
      <div className="row">
        <h2 className="clip spacer">{piece?.title ?? block.op}</h2>
        <button className="quiet" onClick={() => onChange(withoutBlock(diagram, index, server.keywords))}>
          Remove
        </button>
      </div>
      {piece && <p className="muted about">{piece.help}</p>}
      <div className="row fields">
        <NameField
          name={block.name}
          taken={others}
          onRename={(name) => onChange(renamed(diagram, index, name, server.keywords))}
        />
        {block.args.map((arg, i) => (
          <TextField
            key={i}
            label={labels[i] ?? ""}
            placeholder="column"
            list={columnList}
            value={arg}
            onChange={(value) => set({ args: block.args.with(i, value) }, `arg ${i}`)}
          />
        ))}
        {takesMore && <button onClick={() => set({ args: [...block.args, ""] }, "args")}>Add an input</button>}
        {takesFewer && <button onClick={() => set({ args: block.args.slice(0, -1) }, "args")}>Drop the last</button>}
      </div>
      <div className="row fields">
        {[...block.by, ""].map((group, i) => (
          <Choice
            key={i}
            label={i === 0 ? "For each" : "And each"}
            value={group}
            options={[["", i === 0 ? "(all rows together)" : "(nothing more)"], ...groups]}
            onChange={(value) => set({ by: block.by.toSpliced(i, 1, value).filter(Boolean) }, "by")}
          />
        ))}
      </div>
      <WindowSettings
        window={block.window}
        onChange={(changes) => set({ window: { ...block.window, ...changes } }, Object.keys(changes).join())}
      />
    </>
  );
}

const windowKinds: Record<BlockWindow["kind"], { title: string; sizeLabel: string; size: string; canTimeOut?: boolean }> = {
  "": { title: "None", sizeLabel: "", size: "" },
  every: { title: "Every so long", sizeLabel: "Length", size: "1 min", canTimeOut: true },
  "every rows": { title: "Every so many rows", sizeLabel: "Rows", size: "100", canTimeOut: true },
  until: { title: "Until a condition", sizeLabel: "Ends with a row where", size: "", canTimeOut: true },
  gap: { title: "Until a pause", sizeLabel: "Pause", size: "30 sec", canTimeOut: true },
  last: { title: "Sliding, by time", sizeLabel: "Length", size: "1 min" },
  "last rows": { title: "Sliding, by rows", sizeLabel: "Rows", size: "100" },
};

function WindowSettings({ window, onChange }: { window: BlockWindow; onChange: (changes: Partial<BlockWindow>) => void }) {
  const { sizeLabel, size, canTimeOut } = windowKinds[window.kind];
  const field = (name: keyof BlockWindow) => ({ value: window[name], onChange: (value: string) => onChange({ [name]: value }) });
  const setKind = (kind: BlockWindow["kind"]) => onChange({ ...noWindow, kind, size: windowKinds[kind].size });
  return (
    <>
      <div className="row fields">
        <Choice
          label="Window"
          value={window.kind}
          options={Object.entries(windowKinds).map(([kind, { title }]) => [kind, title])}
          onChange={(kind) => setKind(kind as BlockWindow["kind"])}
        />
        {sizeLabel && (
          <TextField
            label={sizeLabel}
            placeholder={size}
            list={window.kind === "until" ? columnList : undefined}
            {...field("size")}
          />
        )}
      </div>
      <div className="row fields">
        {window.kind === "every" && <TextField label="Aligned to" placeholder="00:00" {...field("aligned")} />}
        {window.kind === "every" && <TextField label="Time zone" placeholder="UTC" {...field("zone")} />}
        {canTimeOut && <TextField label="Close if idle for" placeholder="never" {...field("timeout")} />}
      </div>
    </>
  );
}
