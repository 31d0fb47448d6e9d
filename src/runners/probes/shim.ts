import type { PathProbe } from "./probe.ts";

// Stands in for a program on PATH, as `shim.cjs RUNNER REAL_PROGRAM ARGS...`.
const [name, program = "", ...args] = process.argv.slice(2);
// The bundler takes in every file that the path can match.
const { probe } = require(`../${name}/path-probe.ts`) as { probe: PathProbe };
probe(program, args).then((exitCode) => {
  process.exitCode = exitCode;
});
