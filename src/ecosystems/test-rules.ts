import type { TreeFiles } from "../git/reader.ts";

/** How a language tells tests from source. */
export interface TestRules {
  /** The endings of its source files. */
  extensions: readonly string[];
  /** Whether one of its source files is a test by its path alone. */
  isTestPath(path: string): boolean;
  /** For any other of its source files: whether its content, or the way it is used, shows it to be a test. */
  isTestFile(path: string, tree: SourceTree): Promise<boolean>;
  /** The paths of files that set up its tests. Those of a known runner are listed with that runner. */
  testSettings?: RegExp;
  /** By name, the files that hold settings of both the program and its tests. */
  sharedSettings?: Readonly<Record<string, SwapSettings>>;
  inlineTests?: InlineTestRules;
  pages?: PageRules;
  imports: ImportRules;
}

/** The files of one side of a trial. */
export interface SourceTree extends TreeFiles {
  /** The files, among those that match a Git pathspec, that hold any of the words. */
  search(words: readonly string[], pathspec: string): Promise<string[]>;
}

/** A stretch of a file's text. */
export interface SourceSpan {
  start: number;
  end: number;
}

export interface Versions {
  old: string;
  new: string;
}

export interface SettingsContext {
  /** The package scripts and Make targets that the command goes through. */
  scripts: ReadonlySet<string>;
  /** The keys under which known runners keep their settings. */
  runnerKeys: readonly string[];
}

/**
 * Gives `source` with its test settings replaced by those of `tests`. Where those are alike it returns `source` itself,
 * so that equal cells keep equal trees.
 */
export type SwapSettings = (source: string, tests: string, context: SettingsContext) => string;

/** For tests that stand inside source files. */
export interface InlineTestRules {
  /** A text that does not match holds no such test, and need not be parsed. */
  marker: RegExp;
  /** Undefined where the text cannot be parsed. */
  outline(path: string, text: string): Promise<Outline | undefined>;
  /** The runner names such tests by a larger unit, so its report says nothing of the file. */
  reportedByUnit?: boolean;
  /** Code that holds a comment's examples apart from the item that they documented. */
  standAlone?(doc: DocComment, number: number): string;
}

/** Where the tests of a source file are. */
export interface Outline {
  blocks: TestBlock[];
  /** Where a block can be added to each scope, such as a module. The file's own scope is "". */
  scopeEnds: Map<string, number>;
  /** One for each item that can be documented, even if it is not. */
  docs: DocComment[];
  /** The text of test code that is woven into the source, and cannot be moved by itself. */
  inseparable: string[];
  /** The names of the files from which it takes documentation. */
  pages: string[];
  /** A runner may find tests here that are neither blocks nor examples. */
  hasOtherTests: boolean;
}

export interface TestBlock extends SourceSpan {
  /** Pairs it with its twin in the other version of the file. */
  key: string;
  /** The scopes around it, innermost first. */
  scopes: readonly string[];
}

export interface DocComment extends SourceSpan {
  /** Pairs it with its twin in the other version of the file. */
  key: string;
  /** The name of the item that it documents. */
  name: string;
  text: string;
  examples: string[];
  /** What to write over its span to give the item another comment, if that is not the comment itself. */
  fit?(text: string): string;
}

/** For pages of documentation whose examples may run as tests. */
export interface PageRules {
  name: RegExp;
  changesTests(path: string, texts: Versions, baseline: SourceTree): Promise<boolean>;
}

/** The span is that of the specifier, which names the module. */
export interface Import extends SourceSpan {
  specifier: string;
  /** What it takes from the module, and under which names. */
  names: string[];
}

export interface ImportRules {
  /** Undefined where the text cannot be parsed. */
  list(path: string, text: string): Promise<Import[] | undefined>;
  /** Tells which paths a specifier in the file `from` may stand for. */
  resolve(specifier: string, from: string, files: TreeFiles): Promise<(path: string) => boolean>;
  /** A test that imports this test file holds one of these. There are none if the two always run together. */
  mentionsOf(path: string): string[];
}

export function emptyOutline(): Outline {
  return { blocks: [], scopeEnds: new Map(), docs: [], inseparable: [], pages: [], hasOtherTests: false };
}

/** Makes keys distinct by counting how often each name has come before. */
export function keyCounter(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name}#${counts.get(name)}`;
  };
}
