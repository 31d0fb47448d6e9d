import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/repo.ts";

test.each([
  [0, { "app/deep/a.ts": 'import { a } from "../../git/a.ts";' }],
  [1, { "git/a.ts": 'import type { A } from "../app/a.ts";' }],
  [1, { "store/a.ts": 'await import("../reality/a.ts");' }],
  [1, { "report/parts/a.tsx": 'import { A } from "../../app/a.tsx";' }],
  [1, { "unlisted/a.ts": "" }],
  [1, { "git/a.ts": "export * from '../app/a.ts';" }],
  [1, { "git/a.ts": 'type A = typeof import("../app/a.ts");' }],
  [0, { "git/a.ts": '// import "../app/a.ts";' }],
  [1, { "git/a.ts": 'import type { B } from "./b.ts";', "git/b.ts": 'await import("./a.ts");' }],
  [0, { "git/a.ts": 'import "./b.ts"; import "./c.ts";', "git/b.ts": 'import "./c.ts";', "git/c.ts": "" }],
  [1, { "app/parts/deep/a.ts": "", "web/parts/a.ts": "" }],
  [1, { "app/git/a.ts": "", "git/a.ts": "" }],
])("the import check exits %i for %j", (status, files) => {
  const source = scratchFolder();
  writeFiles(source, files);
  expect(spawnSync(process.execPath, ["scripts/check-imports.js", source]).status).toBe(status);
});
