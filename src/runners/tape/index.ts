import { operandsOf, type Runner, textOfCall } from "../runner.ts";

export const tape: Runner = {
  name: "tape",
  ecosystem: "node",
  matches: (call) => /^tape\b/.test(textOfCall(call)),
  filesNamedBy: (call) => (call.name === "tape" ? operandsOf(call) : []),
  output: {
    ranTests: /^# (?:pass|fail) +[1-9]/m,
    // The probe prints the second, where tape itself is silent.
    foundNoTests: /^# tests 0$|^\[dojo: tape found no test/m,
  },
  probe: { kind: "node" },
  narrowsByFile: true,
  isolatesFiles: () => false,
};
