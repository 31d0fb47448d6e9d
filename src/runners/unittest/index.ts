import { type Runner, textOfCall } from "../runner.ts";

export const unittest: Runner = {
  name: "unittest",
  ecosystem: "python",
  matches: (call) => /^python[\d.]* .*-m unittest\b/.test(textOfCall(call)),
  filesNamedBy: ({ args }) => (args.includes("unittest") ? args.filter((arg) => arg.endsWith(".py")) : []),
  output: { ranTests: /^Ran [1-9]\d* tests? in/m, foundNoTests: /^Ran 0 tests in/m },
  narrowsByFile: false,
  isolatesFiles: () => false,
};
