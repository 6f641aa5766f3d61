import { useEffect, type ComponentType } from "react";
import { Builder } from "./builder/Builder";
import { Boards } from "./charts/Boards";
import { Charts } from "./charts/Charts";
import { Editor } from "./editor/Editor";
import { Import } from "./import/Import";
import { Pipeline } from "./pipeline/Pipeline";
import { useStored } from "./shared/hooks";
import { linkTo, useRoute, type Page } from "./shared/route";
import { ServerContext, useServerState } from "./shared/server";

const pages: Record<Page, [title: string, view: ComponentType]> = {
  pipeline: ["Pipeline", Pipeline],
  editor: ["Editor", Editor],
  builder: ["Builder", Builder],
  charts: ["Charts", Charts],
  boards: ["Boards", Boards],
  import: ["Import", Import],
};

export function App() {
  const { page } = useRoute();
  const { server, problem } = useServerState();
  const [title, View] = pages[page];
  useEffect(() => {
    document.title = `${title} · Freshet`;
  }, [title]);
  return (
    <>
      <header className="top">
        <a className="brand" href={linkTo("pipeline")}>
          <img src="icon.svg" alt="" width={22} height={22} />
          Freshet
        </a>
        <nav>
          {Object.entries(pages).map(([name, [label]]) => (
            <a key={name} href={linkTo(name as Page)} aria-current={name === page ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span className="muted">{server?.user}</span>
        {server?.readOnly && <span className="badge">read-only</span>}
        <ThemeChoice />
      </header>
      {problem && (
        <div className="banner" role="alert">
          {problem.message}. Trying again…
        </div>
      )}
      {server && (
        <ServerContext value={server}>
          <View />
        </ServerContext>
      )}
    </>
  );
}

function ThemeChoice() {
  const [scheme, setScheme] = useStored("scheme", "light dark");
  useEffect(() => {
    document.documentElement.style.colorScheme = scheme;
  }, [scheme]);
  return (
    <select aria-label="Theme" className="quiet" value={scheme} onChange={(e) => setScheme(e.target.value)}>
      <option value="light dark">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
