import type { TestRules } from "../test-rules.ts";

export const tests: TestRules = { extensions: ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"] };
