import { operandsOf, type Runner, textOfCall } from "../runner.ts";
import { unitOfSnapshot } from "../snapshots.ts";

export const jest: Runner = {
  name: "jest",
  ecosystem: "node",
  matches: (call) => /^(?:jest|react-scripts test)\b/.test(textOfCall(call)),
  filesNamedBy: (call) => (call.name === "jest" ? operandsOf(call) : []),
  output: {
    ranTests: /^Tests:.*\d (?:passed|failed)|^Test Suites:.*failed/m,
    foundNoTests: /^No tests found|^Tests: +(?:\d+ skipped, )?\d+ total/m,
    couldNotStart: /^● Validation Error/m,
  },
  probe: { kind: "node" },
  narrowsByFile: true,
  // Each file has its own globals and its own copy of every module, even when all run in one process.
  isolatesFiles: () => true,
  unitsConcerned: unitOfSnapshot,
  settingsFiles: /(?:^|\/)jest(?:[.-][^/]*\.(?:[cm]?[jt]s|json)|\.\w+\.\w+)$/,
  settingsKey: "jest",
};
