import { checkFixtures, listFixtures, viewFixture } from "../../app/list-fixtures.ts";
import { harmless, oneLine } from "../../report/paint.ts";
import { type Row, renderRows } from "../../report/trial.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const EXIT_BAD_FIXTURE = 2;

export async function list(flags: Flags): Promise<number> {
  print(flags, await listFixtures(process.cwd()), (fixtures, paint) => {
    const rows = fixtures.map(({ name, path, description, parameters }): Row => {
      const needed = parameters.filter((each) => each.default === null).map((each) => `${each.name}=...`);
      return [
        needed.length > 0 ? `${name}:${needed.join(",")}` : name,
        `${description}${path.startsWith("chaos/") ? "" : "  (yours)"}`,
      ];
    });
    return renderRows(rows, paint).join("\n");
  });
  return 0;
}

export async function show(flags: Flags): Promise<number> {
  print(flags, await viewFixture(process.cwd(), flags.text("fixture") ?? ""), ({ path, text, faults }, paint) =>
    [
      paint("dim", `# ${path}`),
      ...(faults ?? []).map((fault) => paint("dim", `# ${oneLine(fault)}`)),
      harmless(text).trimEnd(),
    ].join("\n"),
  );
  return 0;
}

export async function check(flags: Flags): Promise<number> {
  const checks = await checkFixtures(process.cwd(), flags.all("fixture"));
  print(flags, checks, (_, paint) => {
    const lines = checks.map(({ name, problem }) =>
      problem ? `${paint("red", "problem")}  ${oneLine(problem)}` : `${paint("green", "ok")}       ${oneLine(name)}`,
    );
    return lines.join("\n") || "This repository has no fixture of its own in .hardknock/chaos.";
  });
  return checks.some(({ problem }) => problem) ? EXIT_BAD_FIXTURE : 0;
}
