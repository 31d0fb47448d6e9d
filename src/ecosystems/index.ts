import type { Ecosystem } from "./ecosystem.ts";
import { go } from "./go/index.ts";
import { node } from "./node/index.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

export const ECOSYSTEMS: readonly Ecosystem[] = [node, rust, go, python];

const DEPENDENCY_FILE =
  /(?:^|\/)(?:package\.json|npm-shrinkwrap\.json|pyproject\.toml|requirements[^/]*\.txt|[^/]*[.-]lock(?:\.json|\.yaml)?|go\.sum)$/;

/** Whether a file lists a project's dependencies. */
export function isDependencyFile(path: string): boolean {
  return DEPENDENCY_FILE.test(path);
}
