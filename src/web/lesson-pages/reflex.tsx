import type { Firing, Provenance, ReflexState } from "../../core/provenance.ts";
import type { Style } from "../../report/paint.ts";
import { Badge } from "../components/badge.tsx";
import { Some } from "../components/fold.tsx";
import { Card, sentence } from "../components/layout.tsx";
import { Time } from "../components/links.tsx";

const MOST_FIRINGS = 5;
const STATES: Record<ReflexState["state"], { tone: Style; effect: string }> = {
  armed: { tone: "green", effect: "It stops an agent's matching command before it runs." },
  advises: { tone: "yellow", effect: "It warns an agent, and stops nothing." },
  unarmed: { tone: "dim", effect: "It does not fire." },
};

export function Reflex({ lesson: { reflex, firings } }: { lesson: Provenance }) {
  if (reflex === null && firings.length === 0) return null;
  const state = reflex?.state ?? "unarmed";
  return (
    <Card title="Reflex" aside={<Badge tone={STATES[state].tone}>{state}</Badge>}>
      <p>
        {reflex?.obstacle ? `${sentence(reflex.obstacle)}.` : STATES[state].effect}{" "}
        {firings.length > 0
          ? `It has fired ${firings.length === 1 ? "once" : `${firings.length} times`}.`
          : "It has never fired."}
      </p>
      {firings.length > 0 && (
        <Some items={firings.toReversed()} most={MOST_FIRINGS} noun="firings">
          {(shown) => (
            <ul class="entries" aria-label="Firings">
              {shown.map((firing) => (
                <Entry key={firing.at} firing={firing} />
              ))}
            </ul>
          )}
        </Some>
      )}
    </Card>
  );
}

function Entry({ firing: { at, client, action, decision, next, nextFailed } }: { firing: Firing }) {
  return (
    <li>
      <small>
        <Time at={at} /> · {decision} to {client}
      </small>
      <code>{action}</code>
      {next !== null && (
        <>
          <small>
            What it ran next
            {nextFailed !== null && (
              <span class={nextFailed ? "red" : "green"}>{nextFailed ? " failed" : " worked"}</span>
            )}
          </small>
          <code>{next}</code>
        </>
      )}
    </li>
  );
}
