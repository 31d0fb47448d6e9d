import { folderOf } from "../../core/paths.ts";
import { type Runner, textOfCall } from "../runner.ts";

/** Its unit is a package, known by its folder. Each is a program of its own. */
export const goTest: Runner = {
  name: "go-test",
  ecosystem: "go",
  isStandard: true,
  matches: (call) => /^go test\b/.test(textOfCall(call)),
  output: {
    ranTests: /^(?:ok|FAIL)\s+\S+\s(?!.*\[no tests to run\])/m,
    foundNoTests: /\[no test files\]|\[no tests to run\]|^no packages to test/m,
    couldNotStart: /^go: cannot load module/m,
  },
  probe: { kind: "path", program: "go", firstArguments: ["test *"] },
  narrowsByFile: true,
  isolatesFiles: () => true,
  unitOfTestFile: packageOf,
  unitsConcerned(path) {
    const unit = packageOf(path);
    return unit === undefined ? undefined : [unit];
  },
};

function packageOf(path: string): string | undefined {
  return path.endsWith("_test.go") ? folderOf(path) || "." : undefined;
}
