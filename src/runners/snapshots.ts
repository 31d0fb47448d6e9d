/** The test file that a snapshot belongs to, for the runners that keep `a/__snapshots__/b.snap` for `a/b`. */
export function unitOfSnapshot(path: string): string[] | undefined {
  const [, folder = "", name] = /^(.*\/)?__snapshots__\/([^/]+)\.snap$/.exec(path) ?? [];
  return name === undefined ? undefined : [folder + name];
}
