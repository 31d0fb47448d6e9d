import type { LessonStatus } from "../../core/lesson.ts";
import type { Verdict } from "../../core/result.ts";
import { STATUS_STYLES } from "../../report/lessons.ts";
import { type Style, VERDICT_STYLES } from "../../report/paint.ts";

export function Badge({ tone, children }: { tone: Style; children: string }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function VerdictBadge({ verdict }: { verdict: Verdict | null }) {
  return <Badge tone={verdict ? VERDICT_STYLES[verdict] : "dim"}>{verdict ?? "unfinished"}</Badge>;
}

export function StatusBadge({ status }: { status: LessonStatus }) {
  return <Badge tone={STATUS_STYLES[status]}>{status}</Badge>;
}
