import { createContext, use, useCallback, useMemo, useState } from "react";
import { call, fieldsOf, query, type Column } from "./api";
import { useLoaded } from "./hooks";

export interface Relation {
  name: string;
  kind: string;
  builtIn: boolean;
  columns: Column[];
  inputs?: string[];
  text?: string;
}

export interface Query {
  name: string;
  partition?: string;
  inputs?: string[];
  target?: string;
  text: string;
}

export interface LibraryFunction {
  name: string;
  kind: string;
  signature: string;
  help: string;
  example: string;
  result: string;
}

interface Catalog {
  user: string;
  readOnly: boolean;
  relations: Relation[];
  queries: Query[];
  keywords: string[];
}

/** What the server has defined. It is a new object only after something has changed. */
export interface Server extends Catalog {
  functions: LibraryFunction[];
  /** Asks again at once, after a statement that may have defined something. */
  refresh: () => void;
}

export const ServerContext = createContext<Server | undefined>(undefined);

export function useServer(): Server {
  const server = use(ServerContext);
  if (!server) throw new Error("a page is shown only once the catalog is known");
  return server;
}

async function loadFunctions(signal: AbortSignal): Promise<LibraryFunction[]> {
  const rows = fieldsOf(await query({ sql: "select * from freshet.functions" }, signal));
  return rows.map(({ name = "", kind = "", signature = "", help = "", example = "", result = "" }) => {
    return { name, kind, signature, help, example, result };
  });
}

export function useServerState() {
  const [round, setRound] = useState(0);
  const refresh = useCallback(() => setRound((n) => n + 1), []);
  const catalog = useLoaded<Catalog>(
    String(round),
    async (signal, previous) => {
      const latest = await call<Catalog>("catalog", undefined, signal);
      return previous && JSON.stringify(previous) === JSON.stringify(latest) ? previous : latest;
    },
    { every: 2000 },
  );
  const functions = useLoaded(String(round), loadFunctions, { every: 60_000 });
  const server = useMemo(
    () => catalog.value && { ...catalog.value, functions: functions.value ?? [], refresh },
    [catalog.value, functions.value, refresh],
  );
  return { server, problem: catalog.problem };
}

/** The table in which the console keeps its boards. */
export const chartsTable = "console_charts";

export function usersRelations(server: Server): Relation[] {
  return server.relations.filter((relation) => !relation.builtIn && relation.name !== chartsTable);
}

export function isStream(relation: Relation): boolean {
  return relation.kind === "stream" || relation.kind === "trigger";
}
