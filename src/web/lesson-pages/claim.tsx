import type { Claim as Asserted } from "../../core/lesson.ts";
import { code, type FactRow, Facts } from "../components/facts.tsx";

/** It holds every command that proving the lesson runs, since a person reads it before agreeing to that. */
export function Claim({ lesson }: { lesson: Asserted }) {
  const { skill, given, avoid, prefer, check, fix, chaos, folder, scope, watch } = lesson;
  const command = (text: string | null | undefined, tone = "") =>
    text && <code class={`command ${tone}`}>{text.replaceAll("\n", " ⏎\n")}</code>;
  const steps = skill?.steps.map((step, at): FactRow => [`step ${at + 1}`, command(step, "green")]);
  return (
    <Facts
      rows={[
        ["skill", skill?.name],
        ["given", command(given)],
        ["avoid", command(avoid, "red")],
        ...(steps ?? [["prefer", command(prefer, "green")] as const]),
        ["check", command(check)],
        ["trigger", command(fix?.trigger?.code, "red")],
        ["fixes", fix?.tests.join("\n")],
        ["command", command(fix?.command)],
        ["under", code(chaos.join("\n"))],
        ["in", code(folder)],
        ["scope", code(scope.join(", "))],
        ["watches", code(watch.join(", "))],
      ]}
    />
  );
}
