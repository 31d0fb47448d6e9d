import { isWithin } from "../../core/paths.ts";
import { type Runner, textOfCall } from "../runner.ts";

/** Its unit is a crate, known by the file at its root. Each is a program of its own. */
export const cargoTest: Runner = {
  name: "cargo-test",
  ecosystem: "rust",
  isStandard: true,
  matches: (call) => /^cargo (?:[+-]\S+ )*t(?:est)?\b/.test(textOfCall(call)),
  output: {
    ranTests: /^test result: .*\b[1-9]\d* (?:passed|failed)/m,
    foundNoTests: /^test result: ok\. 0 passed/m,
    couldNotStart:
      /^error: (?:could not compile|failed to (?:parse|load|get|select)|.*--(?:locked|frozen) was passed)/m,
  },
  probe: { kind: "path", program: "cargo", firstArguments: ["test *", "t *", "+* test", "--* test", "-[qv] test"] },
  narrowsByFile: true,
  isolatesFiles: () => true,
  unitOfTestFile: (path) => (/^tests\/[^/]+\.rs$/.test(path) ? path : undefined),
  unitsConcerned(path, units) {
    if (!/(?:^|\/)src\/.*\.rs$/.test(path)) return undefined;
    // A module may belong to any crate whose root is in the same source folder.
    const source = path.slice(0, path.lastIndexOf("src/") + 3);
    return [...units].filter((unit) => isWithin(unit, source));
  },
  // It can put another program in place of the tests.
  settingsFiles: /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
};
