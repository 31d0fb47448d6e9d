import { type ArmSweep, describeAmount, describeBreak, isSettled, type Sweep } from "../../core/chaos.ts";
import { count } from "../../core/words.ts";

/** A bar for each arm along the range, green where it passes, with a dot for each run. */
export function SweepChart({ sweep }: { sweep: Sweep }) {
  const { parameter, from, to, unit, baseline, candidate } = sweep;
  return (
    <figure class="sweep">
      {Object.entries({ baseline, candidate }).map(([name, arm]) => (
        <div key={name}>
          <p>
            <strong>{name}</strong> {describeBreak(arm, unit)}{" "}
            <span class="dim">({count(arm.probes.length, "run")})</span>
          </p>
          <Bar name={name} arm={arm} sweep={sweep} />
        </div>
      ))}
      <figcaption>
        <span>{describeAmount(from, unit)}</span>
        <span>
          <code>{parameter}</code>, with a filled dot for a run that passed
        </span>
        <span>{describeAmount(to, unit)}</span>
      </figcaption>
    </figure>
  );
}

function Bar({ name, arm, sweep: { from, to, unit } }: { name: string; arm: ArmSweep; sweep: Sweep }) {
  const { shape, breaksAt, probes: samples } = arm;
  const percent = (value: number): number => (100 * (value - from)) / (to - from);
  const split = breaksAt === null ? 100 : Math.min(99, Math.max(1, percent(breaksAt)));
  const [low, high] = !isSettled(arm)
    ? ["yellow"]
    : shape === "fails" || shape === "fails-up-to"
      ? ["red", "green"]
      : ["green", "red"];
  return (
    <svg class="chart" height="28" role="img" aria-label={`The ${name} ${describeBreak(arm, unit)}`}>
      <rect class={low} y="4" height="20" width={`${split}%`} />
      <rect class={high} y="4" height="20" x={`${split}%`} width={`${100 - split}%`} />
      {breaksAt !== null && <line class="break" x1={`${split}%`} x2={`${split}%`} y1="0" y2="28" />}
      {samples.map(({ value, passed }, at) => (
        <circle key={at} class={passed ? "green" : "red hollow"} cx={`${percent(value)}%`} cy="14" r="4">
          <title>{`${describeAmount(value, unit)}: ${passed ? "passed" : "failed"}`}</title>
        </circle>
      ))}
    </svg>
  );
}
