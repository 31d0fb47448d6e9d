import { expect, test } from "vitest";
import { isImportedByOtherTests } from "../../src/crossing/test-imports.ts";
import { makeRepo } from "../support/repo.ts";

test("a test file serves another only when that one imports it", async () => {
  const contents = {
    "tests/unit/test_a.py":
      "from tests.test_base import Base\nfrom . import (\n    test_listed, test_second,  # why\n)\n# test_named\n",
    "tests/a.rs": "mod shared;\n",
    "src/lib.rs": "mod tests;\n",
    "test/a.ts": 'import "./deep/shared.js";\nimport "../parse";\nimport "./group";\nimport "@tests/aliased";\n',
    "test/near/a.js": 'require(".");\n// require("./commented");\n',
    "test/unreadable.js": 'import "./unknown" )',
  };
  const { root } = makeRepo(contents);
  const files = { text: async (path) => contents[path] };
  const expected = {
    "tests/test_base.py": true,
    "tests/unit/test_listed.py": true,
    "tests/unit/test_second.py": true,
    "tests/test_named.py": false,
    "tests/shared.rs": true,
    "src/tests.rs": false,
    "test/deep/shared.ts": true,
    "test/group/index.ts": true,
    "test/parse.ts": false,
    "test/aliased.ts": true,
    "test/near/index.js": true,
    "test/near/commented.js": false,
    "test/unknown.js": true,
  };
  for (const [path, serves] of Object.entries(expected))
    expect([path, await isImportedByOtherTests({ cwd: root }, files, [path])]).toEqual([path, serves]);
});
