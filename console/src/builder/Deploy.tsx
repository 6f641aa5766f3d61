import { queryId } from "../pipeline/model";
import { query } from "../shared/api";
import { Code } from "../shared/Code";
import { Grid } from "../shared/Grid";
import { useAction, useLoaded } from "../shared/hooks";
import { backquote, sameName } from "../shared/names";
import { Dialog, ProblemNote } from "../shared/parts";
import { goTo } from "../shared/route";
import { useServer } from "../shared/server";
import type { Diagram } from "./diagram";
import { useState } from "react";

/** The statement that gives a running query a new text. */
export function alterText(name: string, text: string, resets = false): string {
  return `alter query ${backquote(name)}${resets ? " reset" : ""} as\n${text}`;
}

interface Props {
  diagram: Diagram;
  text: string;
  unnamed: string;
  onClose: () => void;
}

export function Deploy({ diagram: { name, target }, text, unnamed, onClose }: Props) {
  const server = useServer();
  const [exists] = useState(() => server.queries.some((other) => sameName(other.name, name)));
  const [option, setOption] = useState(false);
  const action = useAction();
  const statement = exists ? alterText(name, unnamed, option) : `${option ? "@backfill\n" : ""}${text}`;
  const effects = useLoaded(exists ? statement : undefined, (signal) => query({ sql: `explain ${statement}` }, signal));
  const deploy = async () => {
    await query({ sql: statement });
    server.refresh();
    goTo("pipeline", queryId(name));
  };
  const isExplained = !exists || (effects.isCurrent && !effects.problem);
  return (
    <Dialog title={exists ? `Change the running query ${name}` : `Deploy ${name}`} onClose={onClose}>
      <div className="stack deploy">
        {!exists && target && <p>It keeps running on the server, and writes to the stream {target}.</p>}
        {!target && <p>The output names no stream to write to.</p>}
        <div className="card">
          <Code label="Statement" value={statement} />
        </div>
        {effects.value && (
          <>
            <h3>What happens to its state</h3>
            <div className="card column effects">
              <Grid label="State" table={effects.value} />
            </div>
          </>
        )}
        <label>
          <input type="checkbox" checked={option} onChange={(e) => setOption(e.target.checked)} />
          {exists ? "Go on even if state is lost" : "First run over the rows that the input has kept"}
        </label>
        <ProblemNote problem={action.problem ?? effects.problem} />
        <div className="row">
          <button className="primary" onClick={() => action.run(deploy)} disabled={action.isBusy || !isExplained}>
            {exists ? "Change it" : "Deploy"}
          </button>
          <button onClick={onClose}>Cancel</button>
        </div>
      </div>
    </Dialog>
  );
}
