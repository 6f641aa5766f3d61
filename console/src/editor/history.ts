// The editor's text and history, which this browser keeps.
import { readStored, writeStored } from "../shared/hooks";
import { goTo } from "../shared/route";

export const draftKey = "editor";
const historyKey = "history";
const maxEntries = 100;
const maxEntryLength = 20_000;

export function readHistory(): string[] {
  return readStored<string[]>(historyKey, []);
}

export function remember(text: string) {
  if (text.trim() === "" || text.length > maxEntryLength) return;
  const others = readHistory().filter((other) => other !== text);
  writeStored(historyKey, [text, ...others].slice(0, maxEntries));
}

export function clearHistory() {
  writeStored(historyKey, []);
}

/** Shows a text in the editor. What was there goes to the history. */
export function openInEditor(text: string) {
  remember(readStored(draftKey, ""));
  writeStored(draftKey, text);
  goTo("editor");
}
