import { CELLS } from "../../core/cells.ts";
import { DojoError } from "../../core/errors.ts";
import { WALL_TIME } from "../../core/result.ts";
import { commandLine } from "../../shell/quote.ts";
import { isGreen } from "../../verdict/test-states.ts";
import { wholeRunsOf } from "../../verdict/trial-state.ts";
import type { Stage } from "../stage.ts";

/** Compares a number that the command prints, or its wall time. */
export const stage: Stage = {
  hooks({ spec }) {
    const { metric } = spec.inputs;
    const metricName = metric?.name === WALL_TIME ? undefined : metric?.name;
    return {
      facts: { metric },
      needsOwnRuns: true,
      run: (request, next) => next({ ...request, metricName }),
      report(result, state) {
        const runs = CELLS.flatMap((cell) => wholeRunsOf(state, cell));
        if (metricName === undefined || !runs.some(isGreen) || runs.some((run) => run.metric !== undefined))
          return result;
        throw new DojoError(
          "no_metric",
          `\`${commandLine(result.command)}\` printed no value for ${metricName}.`,
          `Have it print a line such as ${metricName}=12.5, or use --metric ${WALL_TIME}.`,
        );
      },
    };
  },
};
