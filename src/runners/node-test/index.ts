import { operandsOf, type Runner, textOfCall } from "../runner.ts";

export const nodeTest: Runner = {
  name: "node-test",
  ecosystem: "node",
  matches: (call) => /^(?:node|tsx) (?:.* )?--test\b/.test(textOfCall(call)),
  filesNamedBy: (call) => (call.args.includes("--test") ? operandsOf(call) : []),
  output: {
    ranTests: /^[#ℹ] (?:pass|fail) +[1-9]/m,
    foundNoTests: /^[#ℹ] tests 0$|^Could not find '/m,
  },
  probe: { kind: "node" },
  narrowsByFile: true,
  isolatesFiles: (call) => call.args.includes("--test") && !/test-isolation[= ]none/.test(textOfCall(call)),
};
