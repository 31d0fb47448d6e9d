import type { Side } from "../core/cells.ts";
import { nameOf } from "../core/paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import type { Call } from "../shell/calls.ts";

/** What an ecosystem is told when it looks for builds. Paths are from the root. */
export interface BuildFacts {
  root: string;
  /** Where the command runs. */
  folder: string;
  calls: readonly Call[];
  trees: Record<Side, ListedFiles>;
  /** The files, other than tests and prose, that differ among the two arms and the checkout. */
  sources: readonly string[];
  /** The test files that differ. */
  tests: readonly string[];
  /** The ignored paths that realities get, apart from dependencies. */
  ignored: readonly string[];
  /** The build folders that their own tool keeps up to date, which are not among those. */
  buildCaches: readonly string[];
  /** The files at or below one of those, up to some thousands. */
  filesIn(path: string): string[];
}

/** Files that Git does not hold and that a project makes from its source. */
export interface Build {
  folder: string;
  /** The shell line, run in `folder`. Undefined where none is known. */
  command: Record<Side, string | undefined>;
  /** The ignored paths of the checkout that it seems to have made. */
  outputs: string[];
  /** The changed files that it is made from. With none, its output is good for both arms. */
  sources: string[];
  /** What an incremental compiler has recorded. With these it would not make missing output again. */
  records?: string[];
  /** Paths that the package's manifest promises, whether or not they have been built. */
  promised?: string[];
  /** The name by which other code imports the output. */
  name?: string;
  /** Those whose output it may be made from. */
  needs?: Build[];
  /** Its command may succeed without making the output, and the tests then do without it. */
  isOptional?: boolean;
  /** Its tool makes again what is older than its source, so the output stays and only looks old. */
  isIncremental?: boolean;
  /** Its files name the checkout by its path, so a copy of them may lead a run there. */
  namesCheckout?: boolean;
  /** It writes among the dependencies, where Dojo cannot see what the tests read. */
  isAlwaysNeeded?: boolean;
  /** Its outputs may as well be files that no build makes. */
  isGuess?: boolean;
  /** The text of the scripts behind its command. */
  scriptText?: string;
}

export const OUTPUT_FOLDER =
  /^(?:dist(?:[-_.].+)?|build|lib|out|esm?|cjs|umd|compiled|gen|generated|__generated__|prebuilds|\.next|\.output)$/;
export const NATIVE_SOURCE = /\.(?:c|cc|cpp|cxx|h|hh|hpp|pyx|pxd|pxi|rs|f|f90|zig)$/;
/** Code, and the data that generators write. */
export const LOADABLE =
  /\.(?:[cm]?[jt]sx?|json|css|html|py|rb|go|so(?:\.\d+)*|pyd|dylib|node|wasm|class|jar|a)$|(?:^|\/)[^./]+$/;

/** What a source file and the file made from it share: "a" for src/a.ts, dist/a.d.ts and a_pb2.py. */
export function stemOf(path: string): string {
  return nameOf(path)
    .replace(/(?:\.d|\.pb|\.gen|\.generated|\.cpython-[^.]*|\.abi3)?\.\w+(?:\.map)?$/, "")
    .replace(/(?:_grpc)?_pb2?(?:_grpc)?$/, "");
}

export function onBothSides(command: string | undefined): Build["command"] {
  return { old: command, new: command };
}
