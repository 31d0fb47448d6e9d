import { expect, test } from "vitest";
import { testPaths } from "../../src/crossing/test-paths.ts";

test.each(
  `test/a.js pkg/tests/data.json src/a.test.tsx src/__snapshots__/a.snap src/__mocks__/fs.js a_test.go test_a.py conftest.py
   spec/a_spec.rb src/test/java/ATest.java jest.config.js vitest.workspace.ts .mocharc.yml pytest.ini run-tests.sh
   pkg/testdata/in.txt test.js integration-tests/a.js`.split(/\s+/),
)("%s is a test", (path) => {
  expect(testPaths()(path)).toBe(true);
});

test.each("src/latest.js contest/a.js src/attestation.py lib/inspect.js README.md package.json test.txt".split(" "))(
  "%s is source",
  (path) => {
    expect(testPaths()(path)).toBeUndefined();
  },
);

test("the user's patterns come first", () => {
  expect(["checks/.a", "src/testing/a.js", "test/a.js"].map(testPaths(["./checks/", "!src/testing"]))).toEqual([
    true,
    false,
    true,
  ]);
});
