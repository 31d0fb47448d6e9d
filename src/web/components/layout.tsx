import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";

interface HeadingProps {
  title: string;
  above?: ComponentChildren;
  below?: ComponentChildren;
  /** Stands beside the title. */
  children?: ComponentChildren;
}

/** It names the browser's tab too. */
export function Heading({ title, above, below, children }: HeadingProps) {
  useLayoutEffect(() => {
    document.title = `${title.slice(0, 80)} · Dojo`;
  }, [title]);
  return (
    <div class="heading">
      <div>
        {above && <p class="meta">{above}</p>}
        <h1>{title}</h1>
        {below && <p class="dim">{below}</p>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="meta">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

/** The text reports start their phrases in lower case. */
export function sentence(phrase: string): string {
  return phrase.charAt(0).toUpperCase() + phrase.slice(1);
}
