import { expect, test } from "vitest";
import { lendsToOtherTests } from "../../src/crossing/test-imports.ts";
import { makeRepo } from "../support/repo.ts";

test("a test file lends to another only when that one imports it", async () => {
  const { root } = makeRepo({
    "tests/unit/test_a.py": "from tests.test_base import Base\nfrom . import (\n    test_listed,\n)\n# test_named\n",
    "tests/a.rs": "mod shared;\n",
    "src/lib.rs": "mod tests;\n",
    "test/a.ts": 'import "./deep/shared.js";\nimport "../parse";\nimport "./group";\n',
  });
  const expected = {
    "tests/test_base.py": true,
    "tests/unit/test_listed.py": true,
    "tests/test_named.py": false,
    "tests/shared.rs": true,
    "src/tests.rs": false,
    "test/deep/shared.ts": true,
    "test/group/index.ts": true,
    "test/parse.ts": false,
  };
  for (const [path, lends] of Object.entries(expected))
    expect([path, await lendsToOtherTests({ cwd: root }, [path])]).toEqual([path, lends]);
});
