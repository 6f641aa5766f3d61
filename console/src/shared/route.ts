import { useSyncExternalStore } from "react";

const pages = ["pipeline", "editor", "builder", "charts", "boards", "import"] as const;
export type Page = (typeof pages)[number];

/** A link names a page and at most one thing on it. It never holds a statement, so following one runs nothing of its author's. */
export function linkTo(page: Page, item?: string): string {
  return item === undefined ? `#/${page}` : `#/${page}?${new URLSearchParams({ name: item })}`;
}

export function goTo(page: Page, item?: string) {
  location.hash = linkTo(page, item);
}

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useRoute(): { page: Page; item?: string } {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const [path, parameters] = hash.slice(2).split("?");
  return {
    page: pages.find((page) => page === path) ?? "pipeline",
    item: new URLSearchParams(parameters).get("name") ?? undefined,
  };
}
