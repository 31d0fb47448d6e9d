import type { Provenance } from "../../core/provenance.ts";
import { Fingerprints } from "../components/fingerprints.tsx";
import { Card } from "../components/layout.tsx";

/** What has changed since the proof, and how the environment moved between the first trial here and the latest. */
export function Drift({ lesson: { status, drift, trials } }: { lesson: Provenance }) {
  const [first, ...later] = trials.flatMap(({ result }) => result?.candidate ?? []);
  const columns = Object.entries({ "first trial": first, "latest trial": later.at(-1) }).flatMap(([label, arm]) =>
    arm ? { label, arm } : [],
  );
  if (columns.length === 0 && status !== "proven" && status !== "stale") return null;
  return (
    <Card title="Drift">
      {drift.map((change) => (
        <p key={change} class="note yellow">
          {change}
        </p>
      ))}
      {status === "stale" && <p class="dim">Until it is verified again, agents are told that it is stale.</p>}
      {status === "proven" && <p>None: its files and its tools' major versions are as they were at its proof.</p>}
      {columns.length > 0 && <Fingerprints columns={columns} />}
    </Card>
  );
}
