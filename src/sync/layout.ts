/** A signed commit vouches for records only under this subject, so that one of ordinary code cannot pass for it. */
export const COMMIT_SUBJECT = "Share lessons";

export function pathOfRecord(id: string): string {
  return `records/${id.slice(0, 2)}/${id}.json`;
}

export function idOfPath(path: string): string | undefined {
  const id = /([0-9a-f]{64})\.json$/.exec(path)?.[1];
  return id !== undefined && pathOfRecord(id) === path ? id : undefined;
}
