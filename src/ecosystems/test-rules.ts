/** How a language tells tests from source. */
export interface TestRules {
  /** The endings of its source files. */
  extensions: readonly string[];
}
