import type { TestRules } from "../test-rules.ts";

export const tests: TestRules = { extensions: ["rs"] };
