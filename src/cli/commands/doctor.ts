import { checkSetup } from "../../app/doctor.ts";
import type { Check } from "../../core/result.ts";
import { oneLine, type Style } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const STYLES: Record<Check["status"], Style> = { ok: "green", warning: "yellow", problem: "red" };

export async function run(flags: Flags): Promise<number> {
  const checks = await checkSetup(process.cwd());
  const ok = checks.every(({ status }) => status !== "problem");
  print(flags, { ok, checks }, (_, paint) =>
    checks
      .map(
        ({ name, status, detail }) =>
          `${paint(STYLES[status], status.padEnd(7))}  ${name.padEnd(10)}  ${oneLine(detail)}`,
      )
      .join("\n"),
  );
  return ok ? 0 : 1;
}
