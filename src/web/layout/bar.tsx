import type { ComponentChildren } from "preact";
import { LOGO_PATH } from "../../report/logo.ts";
import { SECTIONS, type Section } from "./route.ts";
import { switchTheme } from "./theme.ts";

interface BarProps {
  home: string;
  note: string | undefined;
  onHelp?(): void;
  children?: ComponentChildren;
}

export function Bar({ home, note, onHelp, children }: BarProps) {
  return (
    <header class="bar">
      <a class="brand" href={`#/${home}`}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path class="red" fill-rule="evenodd" d={LOGO_PATH} />
        </svg>
        Dojo
      </a>
      {children}
      <span class="bar-note">{note}</span>
      {onHelp && (
        <button type="button" class="icon" aria-label="Keys" title="Keys" onClick={onHelp}>
          ?
        </button>
      )}
      <button type="button" class="icon" aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path fill-rule="evenodd" d="M8 1a7 7 0 100 14A7 7 0 008 1zm0 1.5v11a5.5 5.5 0 010-11z" />
        </svg>
      </button>
    </header>
  );
}

export function Sections({ current, running }: { current: Section; running: number }) {
  return (
    <nav aria-label="Sections">
      {Object.entries(SECTIONS).map(([section, name]) => (
        <a key={section} href={`#/${section}`} aria-current={section === current ? "page" : undefined}>
          {name}
          {section === "jobs" && running > 0 && <span class="badge cyan">{running} running</span>}
        </a>
      ))}
    </nav>
  );
}
