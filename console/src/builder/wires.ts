// A wire is the name of a column in an expression, so wires are read from the diagram and never stored.
import type { Column } from "../shared/api";
import { arrange } from "../shared/graph";
import { namesIn, withBlock, type Block, type Diagram } from "./diagram";

export const boxWidth = 190;
export const boxGap = 56;

export interface Wire {
  id: string;
  source: string;
  /** The column that it carries, in lower case. */
  sourceHandle: string;
  target: string;
  /** The index of an argument, or by, until, where or partitionBy. */
  targetHandle: string;
}

export function wiresOf(diagram: Diagram, columns: Column[]): Wire[] {
  const sources = new Map(columns.map(({ name }) => [name.toLowerCase(), "input"]));
  diagram.blocks.forEach(({ name }, i) => sources.set(name.toLowerCase(), String(i)));
  const into = (target: string, targetHandle: string, expression: string): Wire[] =>
    [...namesIn(expression)].flatMap((sourceHandle) => {
      const source = sources.get(sourceHandle);
      return source && source !== target
        ? [{ id: `${target} ${targetHandle} ${sourceHandle}`, source, sourceHandle, target, targetHandle }]
        : [];
    });
  return [
    ...diagram.blocks.flatMap(({ args, by, window }, i) => [
      ...args.flatMap((arg, n) => into(String(i), String(n), arg)),
      ...into(String(i), "by", by.join(",")),
      ...into(String(i), "until", window.kind === "until" ? window.size : ""),
    ]),
    ...into("output", "where", diagram.where),
    ...into("output", "partitionBy", diagram.partitionBy),
  ];
}

/** Puts an expression into a port. A group is added to the others, and anything else replaces what was there. */
export function plugged(diagram: Diagram, target: string, port: string, expression: string): Diagram {
  if (port === "where" || port === "partitionBy") return { ...diagram, [port]: expression };
  const index = Number(target);
  const block = diagram.blocks[index];
  if (!block) return diagram;
  if (port === "by") return withBlock(diagram, index, { by: [...new Set([...block.by, expression])] });
  if (port === "until") return withBlock(diagram, index, { window: { ...block.window, size: expression } });
  return withBlock(diagram, index, { args: block.args.with(Number(port), expression) });
}

export function unplugged(diagram: Diagram, { target, targetHandle, sourceHandle }: Wire): Diagram {
  if (targetHandle !== "by") return plugged(diagram, target, targetHandle, "");
  const by = diagram.blocks[Number(target)]?.by.filter((group) => !namesIn(group).has(sourceHandle));
  return withBlock(diagram, Number(target), { by });
}

export function heightOf(block: Block): number {
  return 124 + 22 * block.args.length;
}

/** Gives every block a place, to the right of the input and of the blocks that it uses. */
export function tidied(diagram: Diagram): Diagram {
  const boxes = diagram.blocks.map((block, i) => ({ id: String(i), width: boxWidth, height: heightOf(block) }));
  const places = arrange(boxes, wiresOf(diagram, []), boxGap);
  const blocks = diagram.blocks.map((block, i) => {
    const { x = 0, y = 0 } = places.get(String(i)) ?? {};
    return { ...block, at: { x: x + boxWidth + boxGap, y } };
  });
  return { ...diagram, blocks };
}

/** A place for a block that was added without being dragged: under the others, two to a column. */
export function freePlace(blocks: Block[]) {
  const x = Math.max(boxWidth + boxGap, ...blocks.map((block) => block.at?.x ?? 0));
  const above = blocks.filter((block) => Math.abs((block.at?.x ?? 0) - x) < boxWidth);
  if (above.length >= 2) return { x: x + boxWidth + boxGap, y: 0 };
  return { x, y: Math.max(0, ...above.map((block) => (block.at?.y ?? 0) + heightOf(block) + 22)) };
}
