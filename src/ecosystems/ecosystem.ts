import type { TestRules } from "./test-rules.ts";

/** A language, with its package managers and tools. */
export interface Ecosystem {
  name: string;
  tests: TestRules;
}
