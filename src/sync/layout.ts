/** A signature makes records trusted only on a commit with this subject, so that a commit of ordinary code cannot. */
export const COMMIT_SUBJECT = "Share lessons";

export function pathOfRecord(id: string): string {
  return `records/${id.slice(0, 2)}/${id}.json`;
}

export function idOfPath(path: string): string | undefined {
  const id = /([0-9a-f]{64})\.json$/.exec(path)?.[1];
  return id !== undefined && pathOfRecord(id) === path ? id : undefined;
}
