import { expect, test } from "vitest";
import { callsIn } from "../../src/shell/calls.ts";

test.each([
  ["A=1 npx --yes jest -i && echo 'a && b' | cat", ["jest -i", "echo a && b", "cat"]],
  ["bash -ec 'timeout 5m uv run pytest tests'", ["pytest tests"]],
  ["if true; then (cd a; env B=2 ./node_modules/.bin/tsc); fi", ["true", "cd a", "tsc"]],
  ["A=a; for n in 1 2; do sudo x ~/$A $(y) > out; done", ["sudo x ~/$A $(y)"]],
])("the calls in %s", (line, calls) => {
  expect(callsIn(line).map(({ name, args }) => [name, ...args].join(" "))).toEqual(calls);
});
