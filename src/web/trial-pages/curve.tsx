import type { Curve } from "../../core/detail.ts";
import type { DifferenceKind } from "../../core/evidence.ts";
import { count } from "../../core/words.ts";
import type { Style } from "../../report/paint.ts";

const [WIDTH, HEIGHT] = [400, 176];
const PLOT = { left: 30, right: WIDTH - 12, top: 10, bottom: HEIGHT - 22 };
const MOST_TICKS = 10;
/** One pair against a difference can bring its e-value close to 0, which a log scale cannot show. */
const LEAST_E = 0.05;
const TONES: Record<DifferenceKind, Style> = {
  fixed: "green",
  better: "green",
  broken: "red",
  worse: "red",
  edited: "yellow",
};

interface Series {
  kind: DifferenceKind;
  points: { pair: number; e: number; earlier: boolean }[];
}

/** The e-value after each pair, on a log scale, against the bar that confirms a difference. */
export function EvidenceCurve({ curve: { bar, points } }: { curve: Curve }) {
  const series = seriesOf(points);
  if (series.length === 0)
    return <p class="dim">No pair has told the two sides apart, so there is no difference to confirm.</p>;
  const values = series.flatMap((each) => each.points.map(({ e }) => Math.max(LEAST_E, e)));
  const [low, high] = [Math.log(Math.min(1, ...values) / 1.4), Math.log(Math.max(bar, ...values) * 1.8)];
  const x = (pair: number): number =>
    PLOT.left + 10 + ((PLOT.right - PLOT.left - 20) * (pair - 1)) / Math.max(1, points.length - 1);
  const y = (e: number): number =>
    PLOT.bottom - ((PLOT.bottom - PLOT.top) * (Math.log(Math.max(LEAST_E, e)) - low)) / (high - low);
  const every = Math.ceil(points.length / MOST_TICKS);
  const ticks = points.map((_, at) => at + 1).filter((pair) => pair % every === 0);
  const reached = series.map(({ kind, points: own }) => `${rounded(own.at(-1)?.e ?? 1)} for “${kind}”`).join(" and ");
  const summary = `After ${count(points.length, "pair")} the e-value is ${reached}. It takes ${bar} to confirm`;
  const carried = points.filter(({ earlier }) => earlier).length;
  return (
    <figure>
      <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`Evidence by pair. ${summary}`}>
        <rect class="zone" x={PLOT.left} y={PLOT.top} width={PLOT.right - PLOT.left} height={y(bar) - PLOT.top} />
        {[1, bar].map((level) => (
          <g key={level}>
            <line
              class={level === bar ? "rule dashed" : "rule"}
              x1={PLOT.left}
              x2={PLOT.right}
              y1={y(level)}
              y2={y(level)}
            />
            <text x={PLOT.left - 6} y={y(level) + 4} text-anchor="end">
              {level}
            </text>
          </g>
        ))}
        <text x={PLOT.left + 8} y={y(bar) - 7}>
          confirmed
        </text>
        <text x={PLOT.right} y={y(1) - 6} text-anchor="end">
          no evidence
        </text>
        <text x={PLOT.left - 6} y={HEIGHT - 4} text-anchor="end">
          pair
        </text>
        {ticks.map((pair) => (
          <text key={pair} x={x(pair)} y={HEIGHT - 4} text-anchor="middle">
            {pair}
          </text>
        ))}
        {series.map(({ kind, points: own }) => (
          <g key={kind} class={`series ${TONES[kind]}`}>
            <polyline points={own.map(({ pair, e }) => `${x(pair)},${y(e)}`).join(" ")} />
            {own.map(({ pair, e, earlier }) => (
              <circle key={pair} class={earlier ? "hollow" : undefined} cx={x(pair)} cy={y(e)} r={3.5}>
                <title>{`Pair ${pair}: ${rounded(e)}`}</title>
              </circle>
            ))}
          </g>
        ))}
      </svg>
      <figcaption>
        {summary}, which luck alone reaches at most 1 time in {bar}.
        {carried > 0 && ` Hollow points are from earlier trials of this question (${count(carried, "pair")}).`}
      </figcaption>
    </figure>
  );
}

function seriesOf(points: Curve["points"]): Series[] {
  return (Object.keys(TONES) as DifferenceKind[])
    .map((kind) => ({
      kind,
      points: points.flatMap(({ e: { [kind]: e }, earlier }, at) =>
        e === undefined ? [] : { pair: at + 1, e, earlier },
      ),
    }))
    .filter((each) => each.points.length > 0);
}

function rounded(e: number): string {
  return e.toLocaleString("en", { maximumSignificantDigits: 3 });
}
