// What the pipeline and the builder share of drawing a graph.
import { Graph, layout } from "@dagrejs/dagre";
import {
  useNodesInitialized,
  useReactFlow,
  useStore,
  type Dimensions,
  type Node,
  type NodeChange,
  type XYPosition,
} from "@xyflow/react";
import { useEffect, useState } from "react";

/** Places boxes from left to right, or from the top down, along their edges, and returns the top left corner of each. */
export function arrange(
  boxes: (Dimensions & { id: string })[],
  edges: { source: string; target: string }[],
  gap: number,
  rankdir: "LR" | "TB" = "LR",
) {
  const graph = new Graph();
  graph.setGraph({ rankdir, nodesep: 22, ranksep: gap });
  // Numbers stand for the ids, since the library keeps nodes as the properties of an object.
  const keys = new Map(boxes.map(({ id }, i) => [id, `n${i}`]));
  boxes.forEach(({ width, height }, i) => graph.setNode(`n${i}`, { width, height }));
  for (const { source, target } of edges) {
    const from = keys.get(source);
    const to = keys.get(target);
    if (from && to && from !== to) graph.setEdge(from, to, {});
  }
  layout(graph);
  return new Map<string, XYPosition>(
    boxes.map(({ id, width, height }, i) => {
      const { x, y } = graph.node(`n${i}`) as XYPosition;
      return [id, { x: x - width / 2, y: y - height / 2 }];
    }),
  );
}

/** React Flow hides a node until it is told the size that it measured, so nodes that are made anew need theirs back. */
export function useMeasured<N extends Node>(nodes: N[]) {
  const [sizes, setSizes] = useState(new Map<string, Dimensions | undefined>());
  const noteSizes = (changes: NodeChange<N>[]) => {
    const measured = changes
      .filter((change) => change.type === "dimensions")
      .map(({ id, dimensions }) => [id, dimensions] as const);
    if (measured.length > 0) setSizes((old) => new Map([...old, ...measured]));
  };
  return { nodes: nodes.map((node) => ({ ...node, measured: sizes.get(node.id) })), noteSizes };
}

export const fit = { padding: 0.06, maxZoom: 1.05 };

/** Shows the whole graph whenever its shape or the room for it changes. */
export function KeepInView({ shape }: { shape: string }) {
  const { fitView } = useReactFlow();
  const isMeasured = useNodesInitialized();
  const room = useStore(({ width, height }) => `${width} ${height}`);
  useEffect(() => {
    if (isMeasured) void fitView(fit);
  }, [fitView, isMeasured, shape, room]);
  return null;
}
