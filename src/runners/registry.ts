// One line for each runner. Their order means nothing.
export { cargoTest } from "./cargo-test/index.ts";
export { goTest } from "./go-test/index.ts";
export { jest } from "./jest/index.ts";
export { mocha } from "./mocha/index.ts";
export { nodeTest } from "./node-test/index.ts";
export { pytest } from "./pytest/index.ts";
export { tape } from "./tape/index.ts";
export { unittest } from "./unittest/index.ts";
export { vitest } from "./vitest/index.ts";
