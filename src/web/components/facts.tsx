import type { ComponentChildren } from "preact";

export type FactRow = readonly [label: ComponentChildren, value: ComponentChildren];

/** A fact with no value is left out. */
export function Facts({ rows }: { rows: readonly FactRow[] }) {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value)
        .map(([label, value], at) => (
          <div key={at}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function code(text: string | null | undefined): ComponentChildren {
  return text && <code>{text}</code>;
}
