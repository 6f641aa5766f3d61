import { useEffect, useRef, useState } from "react";
import { events, isOutage, problemOf, type Problem, type SqlEvent, type Table } from "../shared/api";
import { sleep } from "../shared/hooks";

export const maxRows = 100_000;
/** How many of a subscription's latest rows are kept. */
export const maxLiveRows = 10_000;
const redrawInterval = 200;
const maxNotices = 100;

/** What a statement gave. It has a tag once it has ended. */
export interface Outcome {
  table?: Table;
  isLive?: boolean;
  /** Also counts the rows that a subscription no longer keeps. */
  count: number;
  tag?: string;
  isTruncated?: boolean;
}

/** A run of some statements. It is changed in place as events come, and the page draws it a few times a second. */
export interface Run {
  state: "running" | "reconnecting" | "done" | "failed" | "cancelled";
  outcomes: Outcome[];
  notices: Problem[];
  problem?: Problem;
  /** Where its text starts in the editor. */
  offset: number;
  seconds: number;
}

function apply(run: Run, event: SqlEvent) {
  if (event.notice) {
    if (run.notices.length < maxNotices) run.notices.push(event.notice);
    return;
  }
  let outcome = run.outcomes.at(-1);
  if (!outcome || outcome.tag !== undefined) {
    outcome = { count: 0 };
    run.outcomes.push(outcome);
  }
  if (event.columns) {
    outcome.table = { columns: event.columns, rows: [] };
    outcome.isLive = event.live;
    run.state = "running";
  }
  if (event.rows && outcome.table) {
    const { rows } = outcome.table;
    rows.push(...event.rows);
    outcome.count += event.rows.length;
    if (outcome.isLive && rows.length > maxLiveRows) rows.splice(0, rows.length - maxLiveRows);
  }
  outcome.tag = event.done;
  outcome.isTruncated = event.truncated;
}

const missedRows: Problem = { code: "01000", message: "The server was away. Rows of that time are not shown." };

async function execute(run: Run, sql: string, signal: AbortSignal) {
  for (;;) {
    try {
      for await (const event of events({ sql, maxRows }, signal)) apply(run, event);
      run.state = "done";
      return;
    } catch (error) {
      if (signal.aborted) {
        run.state = "cancelled";
        return;
      }
      // Only a lone subscription is started again, since any other statement might take effect twice.
      const isSubscription = run.outcomes.length === 1 && run.outcomes[0]?.isLive;
      if (!isSubscription || !isOutage(problemOf(error))) {
        run.state = "failed";
        run.problem = problemOf(error);
        return;
      }
      run.state = "reconnecting";
      run.notices = [missedRows];
      await sleep(1000);
    }
  }
}

export function useRun(onEnd: () => void) {
  const [run, setRun] = useState<Run>();
  const controller = useRef<AbortController>(null);
  const cancel = () => controller.current?.abort();
  useEffect(() => () => controller.current?.abort(), []);

  const start = async (sql: string, offset: number) => {
    cancel();
    const own = new AbortController();
    controller.current = own;
    const began = performance.now();
    const current: Run = { state: "running", outcomes: [], notices: [], offset, seconds: 0 };
    const draw = () => {
      if (controller.current === own) setRun({ ...current, seconds: (performance.now() - began) / 1000 });
    };
    draw();
    const timer = setInterval(draw, redrawInterval);
    await execute(current, sql, own.signal);
    clearInterval(timer);
    draw();
    onEnd();
  };
  return { run, start, cancel, isRunning: run?.state === "running" || run?.state === "reconnecting" };
}
