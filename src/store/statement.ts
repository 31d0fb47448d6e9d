import type { Statement } from "better-sqlite3";
import type { Store } from "./open.ts";

const prepared = new WeakMap<Store, Map<string, Statement>>();

/** Prepared once a store, since an import runs each some thousands of times. */
export function statement<Row = unknown>(store: Store, sql: string): Statement<unknown[], Row> {
  const known = prepared.get(store) ?? new Map<string, Statement>();
  prepared.set(store, known);
  if (!known.has(sql)) known.set(sql, store.prepare(sql));
  return known.get(sql) as Statement<unknown[], Row>;
}
