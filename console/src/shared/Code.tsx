import { acceptCompletion, autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { linter, lintGutter, lintKeymap } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, lineNumbers, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import { complete, diagnose, functionHelp, highlighting } from "./language";
import { useServer } from "./server";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { caretColor: "var(--text)", padding: "8px 0" },
  ".cm-line": { padding: "0 10px" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip, .cm-panels": {
    background: "var(--panel)",
    color: "var(--text)",
    border: "1px solid var(--line)",
    borderRadius: "6px",
  },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
  ".help": { maxWidth: "380px", padding: "6px 8px", whiteSpace: "normal" },
  ".help p": { margin: "4px 0" },
  ".help code": { display: "block", color: "var(--muted)", fontFamily: "var(--mono)" },
});

/** Marks a change that came from the page, and not from typing. */
const fromOutside = Annotation.define<boolean>();

export interface CodeHandle {
  /** The selected text or else all of it, and where that starts. */
  chosen(): { text: string; from: number };
  insert(text: string): void;
  select(from: number, to: number): void;
}

interface Props {
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  onRun?: () => void;
  /** Whether errors are marked as one types. */
  checks?: boolean;
  placeholder?: string;
  ref?: Ref<CodeHandle>;
}

export function Code({ label, value, onChange, onRun, checks = false, placeholder = "", ref }: Props) {
  const server = useServer();
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useEffectEvent(() => ({ server, value, onChange, onRun }));
  const isReadOnly = !onChange;

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror needs no style element, which the security policy would refuse.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const run = () => {
      latest().onRun?.();
      return true;
    };
    const editing = [
      history(),
      bracketMatching(),
      showPlaceholder(placeholder),
      autocompletion({ icons: false, defaultKeymap: false, override: [(context) => complete(latest().server, context)] }),
      keymap.of([
        { key: "Mod-Enter", run },
        { key: "Tab", run: acceptCompletion },
        // Enter must not replace a new name by whatever is offered for it.
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorView.updateListener.of((update) => {
        const isTyped = update.docChanged && !update.transactions.some((t) => t.annotation(fromOutside));
        if (isTyped) latest().onChange?.(update.state.doc.toString());
      }),
    ];
    const editor = new EditorView({
      root,
      parent: root,
      doc: latest().value,
      extensions: [
        theme,
        highlighting,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        hoverTooltip((hovered, at) => functionHelp(latest().server, hovered, at)),
        isReadOnly ? EditorState.readOnly.of(true) : editing,
        checks ? [lineNumbers(), lintGutter(), linter(diagnose, { delay: 400 })] : [],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, isReadOnly, checks, placeholder]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value }, annotations: fromOutside.of(true) });
  }, [value]);

  useImperativeHandle(ref, () => ({
    chosen() {
      const state = view.current?.state;
      if (!state) return { text: "", from: 0 };
      const { from, to, empty } = state.selection.main;
      return empty ? { text: state.doc.toString(), from: 0 } : { text: state.sliceDoc(from, to), from };
    },
    insert(text) {
      view.current?.dispatch(view.current.state.replaceSelection(text));
      view.current?.focus();
    },
    select(from, to) {
      const end = view.current?.state.doc.length ?? 0;
      view.current?.dispatch({ selection: { anchor: Math.min(from, end), head: Math.min(to, end) }, scrollIntoView: true });
      view.current?.focus();
    },
  }));

  return <div className="code" ref={host} />;
}
