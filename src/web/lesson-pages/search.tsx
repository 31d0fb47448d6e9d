import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { moveFocus } from "../layout/keys.tsx";
import { type Route, replaceRoute, withTerms } from "../layout/route.ts";

const PAUSE_MS = 120;
/** The text travels in a request's address, which may take 16 kB, and a character may take 9 bytes. */
const LONGEST_SEARCH = 1500;

export function Search({ route }: { route: Route }) {
  const asked = route.query.get("q");
  const [typed, setTyped] = useState(asked ?? "");
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    // An empty search in the address is how the / key comes here from another view.
    if (asked === "") input.current?.focus();
    if (document.activeElement !== input.current) setTyped(asked ?? "");
  }, [asked]);
  useEffect(() => {
    if (typed === (asked ?? "")) return undefined;
    const timer = setTimeout(() => replaceRoute(withTerms(route, { q: typed, page: "" })), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, asked, route]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || !["ArrowDown", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") input.current?.closest("main")?.focus();
    else moveFocus(1);
  };
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search the lessons"
      placeholder="Search, or paste an error"
      maxLength={LONGEST_SEARCH}
      value={typed}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
