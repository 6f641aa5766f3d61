// The client of the HTTP API, which docs/api.md describes.

export interface Problem {
  code: string;
  message: string;
  hint?: string;
  place?: { from: number; to: number };
}

export interface Column {
  name: string;
  type: string;
}

/** Values are in the text that psql shows. */
export type Row = (string | null)[];

export interface Table {
  columns: Column[];
  rows: Row[];
}

export interface SqlRequest {
  sql: string;
  params?: string[];
  maxRows?: number;
  preview?: number;
}

export interface SqlEvent {
  columns?: Column[];
  live?: boolean;
  rows?: Row[];
  done?: string;
  truncated?: boolean;
  notice?: Problem;
  error?: Problem;
}

export class ApiError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export const unreachable: Problem = { code: "08006", message: "The server cannot be reached" };
const shuttingDown = "57P01";

export function problemOf(error: unknown): Problem {
  return error instanceof ApiError ? error.problem : { code: "XX000", message: String(error) };
}

/** Whether trying again may help, once the server is back. */
export function isOutage(problem: Problem): boolean {
  return problem.code === unreachable.code || problem.code === shuttingDown;
}

function throwUnreachable(): never {
  throw new ApiError(unreachable);
}

/** The error in the body of a refusal, which a proxy may have written too. */
export function refusal(status: number, body: string): ApiError {
  try {
    return new ApiError((JSON.parse(body) as SqlEvent).error ?? unreachable);
  } catch {
    return new ApiError({ ...unreachable, message: `The server answered with status ${status}` });
  }
}

/** The address of an endpoint. It is built from parts, since fetch refuses a page's user:password@. */
export function endpoint(path: string): URL {
  return new URL(`api/${path}`, location.origin + location.pathname);
}

async function send(path: string, body: object | undefined, signal?: AbortSignal): Promise<Response> {
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(endpoint(path), { ...post, signal }).catch(throwUnreachable);
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

/** Posts a body, or without one gets. */
export async function call<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const response = await send(path, body, signal);
  return (await response.json().catch(throwUnreachable)) as T;
}

/** Runs statements and yields their events as they come. An error is thrown, and aborting cancels. */
export async function* events(request: SqlRequest, signal?: AbortSignal): AsyncGenerator<SqlEvent> {
  const response = await send("sql", request, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const { value, done } = await reader.read().catch(throwUnreachable);
    if (done) return;
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const event = JSON.parse(line) as SqlEvent;
      if (event.error) throw new ApiError(event.error);
      yield event;
    }
  }
}

export interface Answer extends Table {
  truncated?: boolean;
}

/** Returns the result of each statement that has rows. */
export async function queryAll(request: SqlRequest, signal?: AbortSignal): Promise<Answer[]> {
  const answers: Answer[] = [];
  for await (const event of events(request, signal)) {
    if (event.columns) answers.push({ columns: event.columns, rows: [] });
    const last = answers.at(-1);
    if (last && event.rows) last.rows.push(...event.rows);
    if (last && event.truncated) last.truncated = true;
  }
  return answers;
}

/** Returns the last result. */
export async function query(request: SqlRequest, signal?: AbortSignal): Promise<Answer> {
  const answers = await queryAll(request, signal);
  return answers.at(-1) ?? { columns: [], rows: [] };
}

/** A row by the names of its columns. Null and a column that the server lacks are both undefined. */
export type Fields = Partial<Record<string, string>>;

export function fieldsOf(table: Table | undefined): Fields[] {
  if (!table) return [];
  return table.rows.map((row) => Object.fromEntries(table.columns.map((column, i) => [column.name, row[i] ?? undefined])));
}
