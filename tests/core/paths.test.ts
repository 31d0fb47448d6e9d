import { expect, test } from "vitest";
import { replaceFolder } from "../../src/core/paths.ts";

test.each([
  ["/app", "/$1"],
  ["/app/bin:/usr/bin:/app", "/$1/bin:/usr/bin:/$1"],
  ["file:///app/a.js --root='/app'", "file:///$1/a.js --root='/$1'"],
  ["/app-2 /apple /usr/app ./app http://host/app", "/app-2 /apple /usr/app ./app http://host/app"],
  ["postgres://app:pw@host http://app/health", "postgres://app:pw@host http://app/health"],
])("moving /app in %s", (text, moved) => {
  expect(replaceFolder(text, "/app", "/$1")).toBe(moved);
});
