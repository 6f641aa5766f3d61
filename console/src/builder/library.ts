// What the palette offers: operators, a formula, and every function of the server.
import { freeName } from "../shared/names";
import type { LibraryFunction } from "../shared/server";
import { noWindow, type Block } from "./diagram";

export interface Piece {
  group: string;
  title: string;
  help: string;
  kind: Block["kind"];
  op: string;
  /** What its column is called at first. */
  column: string;
  /** The names of the inputs that it needs, and of all that it takes. */
  required: string[];
  all: string[];
  repeats?: boolean;
  needsWindow?: boolean;
}

const operators: Piece[] = [
  ["+", "added", "Add"],
  ["-", "difference", "Subtract"],
  ["*", "times", "Multiply"],
  ["/", "ratio", "Divide"],
  ["%", "remainder", "Remainder"],
  ["=", "equal", "Equal"],
  ["<>", "different", "Not equal"],
  [">", "above", "Greater than"],
  [">=", "at_least", "At least"],
  ["<", "below", "Less than"],
  ["<=", "at_most", "At most"],
  ["and", "all_hold", "Both are true"],
  ["or", "either", "Either is true"],
  ["not", "opposite", "Is false"],
  ["||", "joined", "Join texts"],
].map(([op = "", column = "", help = ""]) => {
  const inputs = op === "not" ? ["a"] : ["a", "b"];
  return {
    group: "Operators",
    title: op === "not" ? "not a" : `a ${op} b`,
    help,
    kind: "operator",
    op,
    column,
    required: inputs,
    all: inputs,
  };
});

const formula: Piece = {
  group: "Your own",
  title: "Formula",
  help: "Any expression or constant",
  kind: "formula",
  op: "",
  column: "value",
  required: ["formula"],
  all: ["formula"],
};

/** The groups that come first, under names that say when to use them. */
const leadingGroups = new Map([
  ["aggregate", "Over a window"],
  ["window", "About the window"],
  ["stream", "From earlier rows"],
]);

function pieceOf({ signature, kind, help }: LibraryFunction): Piece {
  const [, op = "", inside = ""] = /^([^(]*)\(([^)]*)\)/.exec(signature) ?? [];
  const names = (list: string) =>
    list
      .split(",")
      .map((name) => name.trim())
      .filter((name) => name !== "" && name !== "...");
  const all = names(inside.replace(/[[\]]/g, ""));
  return {
    group: leadingGroups.get(kind) ?? kind,
    title: signature,
    help,
    kind: "function",
    op,
    column: op.replace(":", "_"),
    required: names(inside.replace(/\[.*\]/, "")),
    all,
    repeats: inside.includes("..."),
    needsWindow: kind === "aggregate" || kind === "window",
  };
}

export function piecesOf(functions: LibraryFunction[]): Piece[] {
  // Steps belong to an input, and functions "per row" to a cross-section.
  const usable = functions.filter(({ kind }) => kind !== "step" && kind !== "per row");
  const order = [...leadingGroups.keys()].reverse();
  const sorted = usable.toSorted((a, b) => order.indexOf(b.kind) - order.indexOf(a.kind) || a.kind.localeCompare(b.kind));
  return [formula, ...operators, ...sorted.map(pieceOf)];
}

/** The pieces that have all the words of a search, those that are named so first. */
export function search(pieces: Piece[], text: string): Piece[] {
  const wanted = text.trim().toLowerCase();
  const rank = ({ op, help }: Piece) => {
    const name = op.toLowerCase();
    const place = [name === wanted, name.startsWith(wanted), name.includes(wanted), help.toLowerCase().includes(wanted)].indexOf(
      true,
    );
    return place < 0 ? 4 : place;
  };
  const matches = ({ title, help }: Piece) =>
    wanted.split(/\s+/).every((word) => `${title} ${help}`.toLowerCase().includes(word));
  return pieces.filter(matches).sort((a, b) => rank(a) - rank(b));
}

export function pieceFor(block: Block, pieces: Piece[]): Piece | undefined {
  const overloads = pieces.filter(({ kind, op }) => kind === block.kind && op.toLowerCase() === block.op.toLowerCase());
  return overloads.find((piece) => piece.required.length === block.args.length) ?? overloads.at(-1);
}

export function inputLabels(block: Block, piece: Piece | undefined): string[] {
  const names = block.args.length === piece?.required.length ? piece.required : piece?.all;
  return block.args.map((_, i) => names?.[i] ?? `input ${i + 1}`);
}

/** A block that needs a window starts with that of the latest block that has one. */
export function newBlock(piece: Piece, earlier: Block[], taken: string[]): Block {
  const { kind, op } = piece;
  const block: Block = {
    name: freeName(piece.column, taken),
    kind,
    op,
    args: piece.required.map(() => ""),
    by: [],
    window: noWindow,
  };
  if (!piece.needsWindow) return block;
  const model = earlier.findLast(({ window }) => window.kind !== "");
  return { ...block, by: model?.by ?? [], window: model?.window ?? { ...noWindow, kind: "every", size: "1 min" } };
}
