import { useLayoutEffect } from "preact/hooks";
import { Dialog } from "../components/dialog.tsx";
import { Facts } from "../components/facts.tsx";
import { go, listOf, SECTIONS, type Section } from "./route.ts";
import { switchTheme } from "./theme.ts";

const HELP = [
  ["1 2 3 4", "Lessons, trials, solves, jobs"],
  ["j k", "Next and previous row"],
  ["Enter", "Open the row"],
  ["u", "Up to the list"],
  ["/", "Search the lessons"],
  ["← →", "In a strip of runs, the log of another"],
  ["t", "Light or dark"],
  ["?", "This help"],
] as const;

export function useKeys(section: Section, showHelp: () => void): void {
  useLayoutEffect(() => {
    const actions: Record<string, () => void> = {
      ...Object.fromEntries(Object.keys(SECTIONS).map((name, at) => [at + 1, () => go(listOf(name as Section))])),
      j: () => moveFocus(1),
      k: () => moveFocus(-1),
      u: () => go(listOf(section)),
      "/": () => {
        const search = document.querySelector<HTMLElement>("[type=search]");
        if (search) search.focus();
        else go("lessons?q=");
      },
      t: switchTheme,
      "?": showHelp,
    };
    const onKey = (event: KeyboardEvent): void => {
      const isTaken = (event.target as Element).closest("dialog, input:not([type=radio])");
      const action = actions[event.key];
      if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [section, showHelp]);
}

export function moveFocus(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.indexOf(document.activeElement as HTMLElement);
  rows[Math.max(0, at + step)]?.focus();
}

export function KeyHelp({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <Facts rows={HELP.map(([keys, effect]) => [keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>), effect])} />
      <footer>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
