/** Something that the page shows in full. It is both a route of the page and a path under /api. */
export type PageSubject = `${"trials" | "solves" | "lessons"}/${string}`;

/** What a report holds in place of a server. */
export interface Report {
  subject: PageSubject;
  writtenAt: string;
  /** What the API would answer for the subject, and for the trials behind it. */
  answers: Record<PageSubject, unknown>;
}

export const REPORT_ELEMENT = "report";
