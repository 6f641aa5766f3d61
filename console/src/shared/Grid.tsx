import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import type { Table } from "./api";
import { isNumeric } from "./values";

const rowHeight = 26;
const measuredRows = 100;
const widestColumn = 60; // characters
const longestShown = 2000;

/** The characters that each column needs, by its first rows. A lone column, such as a plan, is not cut. */
function widthsOf({ columns, rows }: Table): number[] {
  const sample = rows.slice(0, measuredRows);
  const limit = columns.length === 1 ? longestShown : widestColumn;
  return columns.map(({ name, type }, i) => {
    const longest = Math.max(name.length, type.length, ...sample.map((row) => row[i]?.length ?? 4));
    // Steps of four keep live columns from twitching.
    return Math.min(Math.ceil(longest / 4) * 4, limit) + 3;
  });
}

/** A table of any length, of which only the rows in view are in the page. */
export function Grid({ table, label, newestFirst = false }: { table: Table; label: string; newestFirst?: boolean }) {
  const { columns, rows } = table;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const widths = widthsOf(table).map((width) => `${width}ch`);
  const gridTemplateColumns = widths.join(" ");
  const alignments = columns.map((column) => (isNumeric(column) ? "number" : ""));
  return (
    <div className="grid" ref={scroller} role="table" aria-label={label} aria-rowcount={rows.length + 1} tabIndex={0}>
      <div className="grid-head" role="row" style={{ gridTemplateColumns }}>
        {columns.map((column, i) => (
          <div key={i} role="columnheader" className={alignments[i]}>
            {column.name}
            <small>{column.type}</small>
          </div>
        ))}
      </div>
      <div className="grid-body" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <div key={index} role="row" aria-rowindex={index + 2} style={{ gridTemplateColumns, top: start }}>
            {rows.at(newestFirst ? -1 - index : index)?.map((value, i) => {
              const shown = value?.slice(0, longestShown);
              const text = columns[i]?.type === "bool" && shown ? String(shown === "t") : shown;
              return (
                <div key={i} role="cell" className={`${alignments[i]} ${value === null ? "null" : ""}`} title={shown}>
                  {text ?? "null"}
                </div>
              );
            })}
          </div>
        ))}
      </div>
      {rows.length === 0 && <p className="muted padded">No rows</p>}
    </div>
  );
}
