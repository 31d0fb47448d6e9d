import type { NodeProbe } from "./probe.ts";

/**
 * Switches off the thresholds of c8 and nyc, in a run where coverage does not count. Under a runner that reports no
 * test, nothing else could tell their exit code from that of a failing test.
 */
export function thresholdModules(): NonNullable<NodeProbe["modules"]> {
  if (process.env.DOJO_NO_THRESHOLDS === undefined) return [];
  const pass = async (): Promise<void> => undefined;
  return [
    [
      /\/node_modules\/c8\/lib\/commands\/check-coverage\.js$/,
      (c8: object) => Object.assign(c8, { checkCoverages: pass }),
    ],
    [
      /\/node_modules\/nyc\/index\.js$/,
      ({ prototype }: { prototype: object }) => void Object.assign(prototype, { checkCoverage: pass }),
    ],
  ];
}
