import { operandsOf, type Runner, textOfCall } from "../runner.ts";

export const mocha: Runner = {
  name: "mocha",
  ecosystem: "node",
  matches: (call) => /^_?mocha\b/.test(textOfCall(call)),
  filesNamedBy: (call) => (/^_?mocha$/.test(call.name) ? operandsOf(call) : []),
  output: {
    ranTests: /^ +[1-9]\d* (?:passing|failing)/m,
    foundNoTests: /^ +0 passing|^Error: No test files found/m,
    couldNotStart: /^ *Exception during run:/m,
  },
  probe: { kind: "node" },
  narrowsByFile: true,
  // Under --parallel too, a worker runs many files.
  isolatesFiles: () => false,
  settingsFiles: /(?:^|\/)(?:\.mocharc[^/]*|mocha\.opts)$/,
  settingsKey: "mocha",
};
