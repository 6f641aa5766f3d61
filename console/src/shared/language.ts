// What the code editor knows of the language. It only colours and completes; the server parses.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Diagnostic } from "@codemirror/lint";
import type { EditorView, Tooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { call, type Problem } from "./api";
import { sameName, spell, spellRelation } from "./names";
import type { LibraryFunction, Server } from "./server";

const keywords =
  `aggregation aligned all alter and as asc asof begin between by case copy create cross define delete desc distinct
  drop else end equi events every exists expired explain flush from full function gap group having in inner insert into is join left
  let like limit lookup materialized merge not offset on or order outer output over partition query right rows section select semi
  set show since snapshot stream subscribe table then time timeout trigger truncate union until update values view when where
  window with within zone`.split(/\s+/);

export const columnTypes = "string long int double float decimal(18,4) bool timestamp timestamp(9) date time object".split(" ");

export const highlighting = [
  SQLDialect.define({
    keywords: keywords.join(" "),
    types: "bool bytea date decimal double float int interval long numeric object string text timestamp",
    identifierQuotes: '`"',
    doubleDollarQuotedStrings: true,
    specialVar: "@#",
  }).language,
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: "var(--code-keyword)" },
      { tag: tags.string, color: "var(--good)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
      { tag: [tags.typeName, tags.special(tags.name)], color: "var(--accent)" },
      { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
    ]),
  ),
];

function helpElement(overloads: LibraryFunction[]): HTMLElement {
  const box = document.createElement("div");
  box.className = "help";
  const add = (tag: string, text: string) => {
    box.appendChild(document.createElement(tag)).textContent = text;
  };
  for (const { signature, help, example, result } of overloads) {
    add("b", signature);
    add("p", help);
    if (example) add("code", result ? `${example} → ${result}` : example);
  }
  return box;
}

/** Offers relations, the columns of those that the text mentions, functions and keywords. */
export function complete(server: Server, context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/(freshet\.|#(\w+:)?)?\w*/);
  if (!word || (word.from === word.to && !context.explicit) || /^\d/.test(word.text)) return null;
  const text = context.state.doc.toString().toLowerCase();
  const options: Completion[] = keywords.map((label) => ({ label, type: "keyword" }));
  for (const relation of server.relations) {
    options.push({ label: relation.name, apply: spellRelation(relation, server.keywords), detail: relation.kind, boost: 1 });
    if (!text.includes(relation.name.toLowerCase())) continue;
    for (const { name, type } of relation.columns) {
      options.push({ label: name, apply: spell(name, server.keywords), detail: type, boost: 2 });
    }
  }
  for (const f of server.functions) {
    const [label = f.name] = f.signature.split("(");
    options.push({ label, apply: `${label}(`, detail: f.signature.slice(label.length), info: () => helpElement([f]), boost: -1 });
  }
  return { from: word.from, options, validFor: /^\w*$/ };
}

/** The help of the function whose name is at a place. */
export function functionHelp(server: Server, view: EditorView, at: number): Tooltip | null {
  const word = view.state.wordAt(at);
  if (!word || view.state.sliceDoc(word.to, word.to + 1) !== "(") return null;
  const name = view.state.sliceDoc(word.from, word.to);
  const overloads = server.functions.filter((f) => sameName(f.name.replace(/.*:/, ""), name));
  return overloads.length === 0 ? null : { pos: word.from, end: word.to, create: () => ({ dom: helpElement(overloads) }) };
}

export async function diagnose(view: EditorView): Promise<Diagnostic[]> {
  const sql = view.state.doc.toString();
  // An outage has its own banner.
  const { problems } = await call<{ problems: Problem[] }>("check", { sql }).catch(() => ({ problems: [] }));
  return problems.map(({ place, message, hint }) => ({
    from: place?.from ?? 0,
    to: place?.to ?? 0,
    severity: "error",
    message: hint ? `${message}\n${hint}` : message,
  }));
}
