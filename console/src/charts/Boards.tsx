import { useState } from "react";
import { useAction, useLoaded, writeStored } from "../shared/hooks";
import { Empty, ProblemNote } from "../shared/parts";
import { goTo, linkTo, useRoute } from "../shared/route";
import { chartsTable, useServer } from "../shared/server";
import { draftKey, type Chart } from "./chart";
import { LiveChart, useChartRows } from "./LiveChart";
import { loadPins, unpin } from "./store";

/** The charts of all boards, loaded again whenever round changes. */
export function usePins(round: number) {
  const isStored = useServer().relations.some(({ name }) => name === chartsTable);
  return useLoaded(`${isStored} ${round}`, async (signal) => (isStored ? loadPins(signal) : []), { every: 5000 });
}

export function Boards() {
  const { readOnly } = useServer();
  const { item } = useRoute();
  const [round, setRound] = useState(0);
  const { value: pins, problem } = usePins(round);
  const action = useAction();
  if (!pins) {
    return (
      <main className="column">
        <ProblemNote problem={problem} />
      </main>
    );
  }
  const boards = Map.groupBy(pins, (pin) => pin.board);
  const name = item ?? pins[0]?.board ?? "";
  const shown = boards.get(name);
  const remove = async (id: string) => {
    await unpin(id);
    setRound(round + 1);
  };
  return (
    <main className="column">
      {boards.size > 0 && (
        <nav className="toolbar" aria-label="Boards">
          {[...boards.keys()].map((board) => (
            <a key={board} className={board === name ? "button primary" : "button"} href={linkTo("boards", board)}>
              {board}
            </a>
          ))}
          <span className="spacer" />
          <span className="muted">Share a board by its link</span>
        </nav>
      )}
      <ProblemNote problem={action.problem} />
      {shown ? (
        <div className="scroll board">
          {shown.map(({ id, chart }) => (
            <Card key={id} chart={chart} onRemove={readOnly ? undefined : () => action.run(() => remove(id))} />
          ))}
        </div>
      ) : (
        <Empty title={item === undefined ? "No boards yet" : "This board has no charts"}>
          <p>A board is a page of live charts that the server keeps, with a link to share.</p>
          <a className="button primary" href={linkTo("charts")}>
            Make a chart
          </a>
        </Empty>
      )}
    </main>
  );
}

function Card({ chart, onRemove }: { chart: Chart; onRemove?: () => void }) {
  const rows = useChartRows(chart);
  const open = () => {
    writeStored(draftKey, chart);
    goTo("charts");
  };
  return (
    <section className="card column figure" aria-label={chart.title}>
      <div className="row">
        <h2 className="clip spacer">{chart.title}</h2>
        <button className="quiet" onClick={open}>
          Open
        </button>
        {onRemove && (
          <button className="quiet" onClick={onRemove}>
            Unpin
          </button>
        )}
      </div>
      <LiveChart chart={chart} rows={rows} />
    </section>
  );
}
