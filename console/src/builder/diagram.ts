// A query as blocks, in the form that /api/blocks takes and gives, and the edits on it.
import type { XYPosition } from "@xyflow/react";
import type { Column, Problem } from "../shared/api";
import { freeName, sameName, spell, spellRelation } from "../shared/names";
import type { Relation, Server } from "../shared/server";
import { isInstant } from "../shared/values";

export interface Input {
  stream: string;
  steps: string;
  reorderBy: string;
  reorderWait: string;
  alias: string;
}

export interface BlockWindow {
  kind: "" | "every" | "every rows" | "until" | "gap" | "last" | "last rows";
  size: string;
  aligned: string;
  zone: string;
  timeout: string;
}

export interface Block {
  name: string;
  kind: "function" | "operator" | "formula";
  op: string;
  args: string[];
  by: string[];
  window: BlockWindow;
  /** Where it is on the canvas, which the server is not told. */
  at?: XYPosition;
}

export interface Diagram {
  name: string;
  inputs: Input[];
  time: string;
  from: string;
  to: string;
  blocks: Block[];
  where: string;
  select: string;
  target: string;
  partitionBy: string;
  rest: string;
}

/** The text of a diagram, and the errors of its parts. */
export interface Review {
  sql: string;
  unnamed: string;
  preview: string;
  input?: Problem;
  blocks: (Problem | null)[];
  output?: Problem;
}

/** The input, the output, or a block by its index. */
export type Selection = "input" | "output" | number;

export const noWindow: BlockWindow = { kind: "", size: "", aligned: "", zone: "", timeout: "" };

export const emptyDiagram: Diagram = {
  name: "",
  inputs: [],
  time: "",
  from: "",
  to: "",
  blocks: [],
  where: "",
  select: "",
  target: "",
  partitionBy: "",
  rest: "",
};

export function withoutPlaces(diagram: Diagram): Diagram {
  return { ...diagram, blocks: diagram.blocks.map((block) => ({ ...block, at: undefined })) };
}

export function relationOf(input: Input, server: Server): Relation | undefined {
  return server.relations.find((relation) => sameName(spellRelation(relation, server.keywords), input.stream));
}

/** The columns of all inputs, each name once, as a merge has them. */
export function inputColumns(diagram: Diagram, server: Server): Column[] {
  const all = diagram.inputs.flatMap((input) => relationOf(input, server)?.columns ?? []);
  return [...new Map(all.map((column) => [column.name.toLowerCase(), column])).values()];
}

/** Adds an input. The first also brings a time column, and names for the query and its target. */
export function withInput(diagram: Diagram, relation: Relation, server: Server): Diagram {
  const input = { stream: spellRelation(relation, server.keywords), steps: "", reorderBy: "", reorderWait: "", alias: "" };
  const added = { ...diagram, inputs: [...diagram.inputs, input] };
  if (diagram.inputs.length > 0) return added;
  const time = relation.columns.find(isInstant);
  const taken = [...server.queries, ...server.relations].map(({ name }) => name);
  return {
    ...added,
    time: time ? spell(time.name, server.keywords) : "",
    name: diagram.name || freeName(`from_${relation.name.toLowerCase()}`, taken),
    target: diagram.target || freeName(`${relation.name}Result`, taken),
  };
}

export function withBlock(diagram: Diagram, index: number, changes: Partial<Block>): Diagram {
  return { ...diagram, blocks: diagram.blocks.map((block, i) => (i === index ? { ...block, ...changes } : block)) };
}

// A string, a name in backquotes, a number with its unit, or a word with the bracket that makes it a call.
const token =
  /'(?:[^']|'')*'|"(?:[^"]|"")*"|`((?:[^`]|``)*)`|\d[\w.]*(?:\s+(?:ms|sec|min|hour|day)s?\b)?|([\p{L}_][\p{L}\p{N}_]*)(\s*\()?/gu;

/** Replaces each name in an expression by what replace returns for it, if anything. */
function replaceNames(expression: string, replace: (name: string) => string | undefined): string {
  return expression.replace(token, (text: string, quoted?: string, word?: string, bracket?: string) => {
    const name = quoted?.replaceAll("``", "`") ?? word;
    return name === undefined || bracket ? text : (replace(name) ?? text);
  });
}

/** The names in an expression, in lower case. Those of columns are its wires. */
export function namesIn(expression: string): Set<string> {
  const names = new Set<string>();
  replaceNames(expression, (name) => void names.add(name.toLowerCase()));
  return names;
}

/** Applies a change to every expression that can use a block. */
function mapExpressions(diagram: Diagram, change: (expression: string) => string): Diagram {
  const blocks = diagram.blocks.map((block) => ({
    ...block,
    args: block.args.map(change),
    by: block.by.map(change).filter(Boolean),
    window: block.window.kind === "until" ? { ...block.window, size: change(block.window.size) } : block.window,
  }));
  return {
    ...diagram,
    blocks,
    where: change(diagram.where),
    select: change(diagram.select),
    partitionBy: change(diagram.partitionBy),
  };
}

/** Renames a block, and keeps its wires. */
export function renamed(diagram: Diagram, index: number, name: string, keywords: string[]): Diagram {
  const old = diagram.blocks[index]?.name ?? "";
  const rename = (other: string) => (sameName(other, old) ? spell(name, keywords) : undefined);
  return withBlock(
    mapExpressions(diagram, (expression) => replaceNames(expression, rename)),
    index,
    { name },
  );
}

/** Removes a block and the plain wires from it. A formula that uses it stays, and shows an error. */
export function withoutBlock(diagram: Diagram, index: number, keywords: string[]): Diagram {
  const reference = spell(diagram.blocks[index]?.name ?? "", keywords);
  const unwired = mapExpressions(diagram, (expression) => (sameName(expression.trim(), reference) ? "" : expression));
  return { ...unwired, blocks: unwired.blocks.toSpliced(index, 1) };
}

export function describeWindow({ kind, size, aligned }: BlockWindow): string {
  const [word, unit = ""] = kind.split(" ");
  return kind === "" ? "" : `${word} ${size} ${unit}`.trim() + (aligned ? ` at ${aligned}` : "");
}
