import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/repo.ts";

test.each([
  [0, { "app/deep/a.ts": 'import { a } from "../../git/a.ts";' }],
  [1, { "git/a.ts": 'import type { A } from "../app/a.ts";' }],
  [1, { "store/a.ts": 'await import("../reality/a.ts");' }],
  [1, { "report/parts/a.tsx": 'import { A } from "../../app/a.tsx";' }],
  [1, { "unlisted/a.ts": "" }],
])("the import check exits %i for %j", (status, files) => {
  const source = scratchFolder();
  writeFiles(source, files);
  expect(spawnSync(process.execPath, ["scripts/check-imports.js", source]).status).toBe(status);
});
