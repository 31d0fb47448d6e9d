import { operandsOf, type Runner, textOfCall } from "../runner.ts";

export const pytest: Runner = {
  name: "pytest",
  ecosystem: "python",
  matches: (call) => /^(?:pytest\b|python[\d.]* .*-m pytest\b)/.test(textOfCall(call)),
  filesNamedBy: (call) =>
    [call.name, ...call.args].includes("pytest") ? operandsOf(call).map((id) => id.replace(/::.*/, "")) : [],
  output: {
    ranTests: /\d (?:passed|failed|errors?)\b.* in [\d.]+s/,
    foundNoTests: /(?:no tests ran|\d (?:deselected|skipped)).* in [\d.]+s/,
    couldNotStart: /^ImportError while loading conftest|^INTERNALERROR>|error: unrecognized arguments/m,
    notInstalled: /: No module named pytest$/m,
  },
  probe: { kind: "python", module: "dojo_pytest" },
  narrowsByFile: true,
  isolatesFiles: () => false,
  settingsFiles: /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml))$/,
  settingsKey: "pytest",
};
