import type { FingerprintedArm } from "../../core/result.ts";
import { Fold } from "./fold.tsx";

interface Column {
  label: string;
  arm: FingerprintedArm;
}

interface Comparison {
  name: string;
  values: string[];
}

/** Environments side by side: the facts that differ, and folded away those that agree. */
export function Fingerprints({ columns }: { columns: readonly Column[] }) {
  const facts = columns.map(({ arm }) => factsOf(arm));
  const names = new Set(facts.flatMap((each) => [...each.keys()]));
  const rows = [...names].map((name) => ({ name, values: facts.map((each) => each.get(name) ?? "absent") }));
  const differs = ({ values }: Comparison): boolean => new Set(values).size > 1;
  const [different, same] = [rows.filter(differs), rows.filter((row) => !differs(row))];
  const summary = columns.length > 1 ? `${same.length} facts are the same` : `${same.length} facts of the environment`;
  return (
    <>
      {different.length > 0 && <Table labels={columns.map(({ label }) => label)} rows={different} />}
      <Fold summary={summary}>
        <Table labels={["value"]} rows={same} />
      </Fold>
    </>
  );
}

function factsOf({ environment }: FingerprintedArm): Map<string, string> {
  return new Map(
    Object.entries(environment).flatMap(([part, { facts }]) =>
      Object.entries(facts).map(([name, value]) => [name === part ? name : `${part}: ${name}`, value] as const),
    ),
  );
}

function Table({ labels, rows }: { labels: readonly string[]; rows: readonly Comparison[] }) {
  return (
    <table class="table">
      <thead>
        <tr>
          {["fact", ...labels].map((label) => (
            <th key={label}>{label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, values }) => (
          <tr key={name}>
            <td>{name}</td>
            {labels.map((label, at) => (
              <td key={label}>
                <code>{values[at]}</code>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
