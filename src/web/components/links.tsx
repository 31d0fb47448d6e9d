import type { ComponentChildren } from "preact";
import { localTime } from "../../report/history.ts";
import { shortId } from "../../report/paint.ts";
import { canShow } from "../data/api.ts";

/** Plain text where it would lead out of a report. */
export function Link({ to, children }: { to: string; children: ComponentChildren }) {
  return canShow(to) ? <a href={`#/${to}`}>{children}</a> : <span>{children}</span>;
}

export function TrialLink({ id }: { id: string }) {
  return <Link to={`trials/${id}`}>trial {shortId(id)}</Link>;
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {localTime(at)}
    </time>
  );
}
