import { Background, Controls, ReactFlow, useReactFlow, type Connection, type NodeChange, type XYPosition } from "@xyflow/react";
import { useState, type DragEvent } from "react";
import type { Column, Table } from "../shared/api";
import { fit, KeepInView, useMeasured } from "../shared/graph";
import { sameName, spell } from "../shared/names";
import { useServer } from "../shared/server";
import { Box, type BoxNode, type Port } from "./Box";
import {
  describeWindow,
  inputColumns,
  withBlock,
  withoutBlock,
  type Block,
  type Diagram,
  type Review,
  type Selection,
} from "./diagram";
import { inputLabels, pieceFor, type Piece } from "./library";
import { pieceType } from "./Palette";
import { boxGap, boxWidth, plugged, unplugged, wiresOf, type Wire } from "./wires";

const nodeTypes = { box: Box };

interface Props {
  diagram: Diagram;
  pieces: Piece[];
  review?: Review;
  /** Recent rows, with a column for each block that has no error. */
  values?: Table;
  selection: Selection;
  /** How often the blocks have been tidied. */
  tidyings: number;
  onSelect: (selection: Selection) => void;
  onChange: (diagram: Diagram) => void;
  onMove: (diagram: Diagram) => void;
  onAdd: (piece: Piece, at: XYPosition) => void;
}

/** A block's latest values, shortened. */
function latestValues(values: Table | undefined, name: string): string | undefined {
  const index = values?.columns.findLastIndex((column) => sameName(column.name, name)) ?? -1;
  const type = values?.columns[index]?.type;
  if (!values || !type) return undefined;
  const shorten = (text: string | null | undefined) => {
    if (text == null) return "null";
    if (type === "bool") return String(text === "t");
    return type === "double" || type === "float" ? String(Number(Number(text).toPrecision(6))) : text;
  };
  const latest = values.rows.slice(-4).reverse();
  return latest.map((row) => shorten(row[index])).join(", ") || `${type}; no rows yet`;
}

function portsOf(block: Block, piece: Piece | undefined): Port[] {
  const labels = inputLabels(block, piece);
  const ports = block.args.map((value, i) => ({ id: String(i), label: labels[i] ?? "", value }));
  ports.push({ id: "by", label: "for each", value: block.by.join(", ") });
  if (block.window.kind === "until") ports.push({ id: "until", label: "until", value: block.window.size });
  return ports;
}

function boxesOf({ diagram, pieces, review, values }: Props, columns: Column[]): BoxNode[] {
  const input: BoxNode = {
    id: "input",
    position: { x: 0, y: 0 },
    data: {
      title: diagram.inputs.map(({ stream }) => stream).join(" + "),
      subtitle: "input",
      ports: columns.map(({ name, type }) => ({ id: name.toLowerCase(), label: name, value: type, isSource: true })),
      remark: diagram.inputs.some(({ reorderBy }) => reorderBy) ? "put in order first" : undefined,
      error: review?.input?.message,
    },
  };
  const blocks = diagram.blocks.map((block, i): BoxNode => ({
    id: String(i),
    position: block.at ?? { x: 0, y: 0 },
    data: {
      title: block.name,
      subtitle: block.kind === "operator" && block.args.length === 2 ? `a ${block.op} b` : block.op || "formula",
      column: block.name.toLowerCase(),
      ports: portsOf(block, pieceFor(block, pieces)),
      remark: describeWindow(block.window),
      values: latestValues(values, block.name),
      error: review?.blocks[i]?.message,
    },
  }));
  const rightmost = Math.max(boxWidth + boxGap, ...blocks.map(({ position }) => position.x));
  const lowest = Math.max(0, ...blocks.map(({ position }) => position.y));
  const output: BoxNode = {
    id: "output",
    position: { x: rightmost + boxWidth + boxGap, y: lowest },
    data: {
      title: diagram.target || "No target",
      subtitle: "output",
      ports: [
        { id: "where", label: "keep rows where", value: diagram.where },
        { id: "partitionBy", label: "split by", value: diagram.partitionBy },
      ],
      remark: diagram.select ? `gets ${diagram.select}` : "gets every column",
      error: review?.output?.message,
    },
  };
  const fixed = { draggable: false, deletable: false };
  return [{ ...input, ...fixed }, ...blocks, { ...output, ...fixed }];
}

export function Canvas(props: Props) {
  const { diagram, pieces, selection, tidyings, onSelect, onChange, onMove, onAdd } = props;
  const server = useServer();
  const flow = useReactFlow();
  const [selectedWire, selectWire] = useState<string>();
  const columns = inputColumns(diagram, server);
  const { nodes, noteSizes } = useMeasured<BoxNode>(
    boxesOf(props, columns).map((box) => ({
      ...box,
      type: "box",
      selected: selectedWire === undefined && box.id === String(selection),
      ariaLabel: `${box.data.subtitle} ${box.data.title}`,
    })),
  );
  const wires = wiresOf(diagram, columns).map((wire) => ({ ...wire, selected: wire.id === selectedWire }));
  const blockCount = diagram.blocks.length;

  const onNodesChange = (changes: NodeChange<BoxNode>[]) => {
    noteSizes(changes);
    for (const change of changes) {
      if (change.type === "position" && change.position) onMove(withBlock(diagram, Number(change.id), { at: change.position }));
      if (change.type === "select" && change.selected) {
        selectWire(undefined);
        onSelect(change.id === "input" || change.id === "output" ? change.id : Number(change.id));
      }
    }
  };
  const onConnect = ({ sourceHandle, target, targetHandle }: Connection) => {
    const column = [...diagram.blocks, ...columns].find(({ name }) => name.toLowerCase() === sourceHandle);
    if (column && targetHandle) onChange(plugged(diagram, target, targetHandle, spell(column.name, server.keywords)));
  };
  const onDelete = ({ nodes: [box], edges: [wire] }: { nodes: BoxNode[]; edges: Wire[] }) => {
    if (box) onChange(withoutBlock(diagram, Number(box.id), server.keywords));
    else if (wire) onChange(unplugged(diagram, wire));
    selectWire(undefined);
  };
  const onDrop = (event: DragEvent) => {
    event.preventDefault();
    const piece = pieces[Number(event.dataTransfer.getData(pieceType) || NaN)];
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    if (piece) onAdd(piece, { x: x - boxWidth / 2, y: y - 16 });
  };
  return (
    <div className="flow" onDrop={onDrop} onDragOver={(event) => event.preventDefault()}>
      <ReactFlow<BoxNode, Wire>
        nodes={nodes}
        edges={wires}
        nodeTypes={nodeTypes}
        onNodesChange={onNodesChange}
        onEdgesChange={(changes) =>
          changes.forEach((change) => change.type === "select" && change.selected && selectWire(change.id))
        }
        onPaneClick={() => selectWire(undefined)}
        onConnect={onConnect}
        isValidConnection={({ source, target }) => source !== target}
        onDelete={onDelete}
        deleteKeyCode={["Delete", "Backspace"]}
        multiSelectionKeyCode={null}
        selectionKeyCode={null}
        connectionRadius={30}
        minZoom={0.3}
      >
        <Background />
        <KeepInView shape={`${blockCount} ${tidyings}`} />
        <Controls showInteractive={false} fitViewOptions={fit} />
      </ReactFlow>
      {blockCount === 0 && (
        <p className="tip">Drag a block here from the left. Then draw wires from the dots of columns to its inputs.</p>
      )}
    </div>
  );
}
