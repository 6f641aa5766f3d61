// The query that is being built, with its undo history.
import { useEffect, useState } from "react";
import { readStored, writeStored } from "../shared/hooks";
import { goTo } from "../shared/route";
import { emptyDiagram, type Diagram } from "./diagram";

export interface Draft {
  diagram: Diagram;
  /** The text as it was typed, until a block is changed. Otherwise the text is printed from the diagram. */
  typed?: string;
  /** The diagram has yet to be read from the typed text. */
  isStale?: boolean;
}

const draftKey = "builder";
/** Holds the draft that an opened text has replaced, so that undo brings it back. */
const replacedKey = "builder.replaced";
const maxUndos = 200;
const pauseBetweenSteps = 1000;

export const emptyDraft: Draft = { diagram: emptyDiagram };

export function draftOfText(typed: string, name = ""): Draft {
  return { diagram: { ...emptyDiagram, name }, typed, isStale: true };
}

export function openInBuilder(text: string) {
  writeStored(replacedKey, [readStored(draftKey, emptyDraft)]);
  writeStored(draftKey, draftOfText(text));
  goTo("builder");
}

interface History {
  past: Draft[];
  present: Draft;
  future: Draft[];
  /** What the last edit changed, and when. Edits of one thing without a pause are undone together. */
  last?: { what: string; at: number };
}

export function useDraft() {
  const [history, setHistory] = useState<History>(() => ({
    past: readStored(replacedKey, []),
    present: readStored(draftKey, emptyDraft),
    future: [],
  }));
  useEffect(() => writeStored(replacedKey, []), []);
  useEffect(() => writeStored(draftKey, history.present), [history.present]);

  const edit = (change: (draft: Draft) => Draft, what?: string) => {
    const at = performance.now();
    setHistory(({ past, present, last }) => {
      const continues = last !== undefined && last.what === what && at - last.at < pauseBetweenSteps;
      return {
        past: continues ? past : [...past, present].slice(-maxUndos),
        present: change(present),
        future: [],
        last: what === undefined ? undefined : { what, at },
      };
    });
  };
  /** Changes the draft without making a step of it. */
  const amend = (change: (draft: Draft) => Draft) => setHistory((old) => ({ ...old, present: change(old.present) }));
  const undo = () =>
    setHistory((old) => {
      const present = old.past.at(-1);
      return present ? { past: old.past.slice(0, -1), present, future: [old.present, ...old.future] } : old;
    });
  const redo = () =>
    setHistory((old) => {
      const [present, ...future] = old.future;
      return present ? { past: [...old.past, old.present], present, future } : old;
    });
  return {
    draft: history.present,
    edit,
    amend,
    undo,
    redo,
    canUndo: history.past.length > 0,
    canRedo: history.future.length > 0,
  };
}
