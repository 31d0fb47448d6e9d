import { useLayoutEffect, useState } from "preact/hooks";

export const SECTIONS = { lessons: "Lessons", trials: "Trials", solves: "Solves", jobs: "Jobs" } as const;
export type Section = keyof typeof SECTIONS;

/** From `#/lessons/ID` or `#/lessons?status=stale`. */
export interface Route {
  section: Section;
  id: string | undefined;
  query: URLSearchParams;
}

const lastLists = new Map<Section, string>();
let cameFrom = "";

export function useRoute(usual: string): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const onChange = ({ oldURL }: HashChangeEvent): void => {
      cameFrom = new URL(oldURL).hash;
      setHash(location.hash);
    };
    addEventListener("hashchange", onChange);
    return () => removeEventListener("hashchange", onChange);
  }, []);
  const route = parseRoute(hash) ?? parseRoute(`#/${usual}`) ?? { section: "lessons", query: new URLSearchParams() };
  if (route.id === undefined) lastLists.set(route.section, `${route.section}?${route.query}`.replace(/\?$/, ""));
  return { id: undefined, ...route };
}

/** An id goes into the path of a request, so it may hold nothing but hex digits. */
function parseRoute(hash: string): (Omit<Route, "id"> & { id?: string }) | undefined {
  const [, section = "", id, query] = /^#\/([a-z]+)(?:\/([0-9a-f]+))?(?:\?(.*))?$/.exec(hash) ?? [];
  if (!Object.hasOwn(SECTIONS, section)) return undefined;
  return { section: section as Section, id, query: new URLSearchParams(query) };
}

/** A section's list, with the search and filters that it last had. */
export function listOf(section: Section): string {
  return lastLists.get(section) ?? section;
}

export function previousHash(): string {
  return cameFrom;
}

/** The same list with some terms changed. An empty one is left out. */
export function withTerms({ section, query }: Route, terms: Record<string, string>): string {
  const kept = Object.entries({ ...Object.fromEntries(query), ...terms }).filter(([, value]) => value !== "");
  return kept.length > 0 ? `${section}?${new URLSearchParams(kept)}` : section;
}

export function go(route: string): void {
  location.hash = `/${route}`;
}

/** Leaves no step for the Back button. */
export function replaceRoute(route: string): void {
  location.replace(`#/${route}`);
}
