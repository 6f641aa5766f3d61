import { useState } from "react";
import { search, type Piece } from "./library";

/** The type of what is dragged: the index of a piece. */
export const pieceType = "application/x-freshet-piece";

export function Palette({ pieces, isEnabled, onAdd }: { pieces: Piece[]; isEnabled: boolean; onAdd: (piece: Piece) => void }) {
  const [text, setText] = useState("");
  const [openGroups, setOpenGroups] = useState(["Your own"]);
  const found = text.trim() === "" ? undefined : search(pieces, text);
  const toggle = (group: string) =>
    setOpenGroups(openGroups.includes(group) ? openGroups.filter((other) => other !== group) : [...openGroups, group]);
  const item = (piece: Piece) => (
    <button
      key={piece.group + piece.title}
      className={piece.kind === "operator" ? "item" : "item tall"}
      title={piece.help}
      disabled={!isEnabled}
      draggable={isEnabled}
      onDragStart={(e) => e.dataTransfer.setData(pieceType, String(pieces.indexOf(piece)))}
      onClick={() => onAdd(piece)}
    >
      <code className="clip">{piece.title}</code>
      <small className={found ? "wrap" : "clip"}>{piece.help}</small>
    </button>
  );
  return (
    <aside className="side palette" aria-label="Palette">
      <input
        type="search"
        aria-label="Find a block"
        placeholder="Find a block"
        value={text}
        onChange={(e) => setText(e.target.value)}
        onKeyDown={(e) => {
          if (e.key === "Enter" && isEnabled && found?.[0]) onAdd(found[0]);
        }}
      />
      <div className="scroll list">
        {found?.map(item)}
        {found?.length === 0 && <p className="muted padded">No block has those words.</p>}
        {!found &&
          [...Map.groupBy(pieces, (piece) => piece.group)].map(([group, members]) => (
            <section key={group}>
              <button className="item group" aria-expanded={openGroups.includes(group)} onClick={() => toggle(group)}>
                <span className="clip">{group}</span>
                <small>{members.length}</small>
              </button>
              {openGroups.includes(group) && members.map(item)}
            </section>
          ))}
      </div>
    </aside>
  );
}
