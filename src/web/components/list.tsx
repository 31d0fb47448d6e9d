import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { previousHash, type Route, withTerms } from "../layout/route.ts";

export const PAGE_SIZE = 50;

interface RowProps {
  to: string;
  badge: ComponentChildren;
  title: string;
  detail?: ComponentChildren;
  /** At its far end. */
  children: ComponentChildren;
}

export function List({ label, children }: { label: string; children: ComponentChildren }) {
  const list = useRef<HTMLUListElement>(null);
  // Coming back from a row, the keys go on from that row.
  useLayoutEffect(() => {
    if (document.activeElement?.matches("input")) return;
    [...(list.current?.querySelectorAll("a") ?? [])].find(({ hash }) => hash === previousHash())?.focus();
  }, []);
  return (
    <ul class="list" aria-label={label} ref={list}>
      {children}
    </ul>
  );
}

export function Row({ to, badge, title, detail, children }: RowProps) {
  return (
    <li>
      <a class="row" href={`#/${to}`} data-row>
        <span>{badge}</span>
        <span class="row-text">
          <span class="row-title">{title}</span>
          {detail && <span class="row-detail">{detail}</span>}
        </span>
        <span class="row-end">{children}</span>
      </a>
    </li>
  );
}

export function Filter({ route, term, choices }: { route: Route; term: string; choices: readonly string[] }) {
  return (
    <nav class="filter" aria-label={`By ${term}`}>
      {["", ...choices].map((choice) => (
        <a
          key={choice}
          href={`#/${withTerms(route, { [term]: choice, page: "" })}`}
          aria-current={choice === (route.query.get(term) ?? "")}
        >
          {choice || "all"}
        </a>
      ))}
    </nav>
  );
}

export function pageOf({ query }: Route): number {
  return Math.max(1, Math.trunc(Number(query.get("page"))) || 1);
}

export function Pager({ route, hasMore }: { route: Route; hasMore: boolean }) {
  const page = pageOf(route);
  const link = (to: number, text: string) => (
    <a href={`#/${withTerms(route, { page: `${to}` })}`} onClick={() => scrollTo(0, 0)}>
      {text}
    </a>
  );
  if (page === 1 && !hasMore) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {page > 1 && link(page - 1, "← Previous")}
      <span class="dim">Page {page}</span>
      {hasMore && link(page + 1, "Next →")}
    </nav>
  );
}
