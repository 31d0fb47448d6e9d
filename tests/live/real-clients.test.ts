import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plant, storeOf } from "../support/lessons.ts";
import { REAL_CLIENTS, runWithModel } from "../support/real-clients.ts";
import { BUGGY, makeRepo, TEST } from "../support/repo.ts";

test.each(Object.keys(REAL_CLIENTS))(
  "the real %s is stopped by a reflex, told a lesson, and runs a trial",
  (client) => {
    const repo = makeRepo({ ...BUGGY, "db/schema.sql": "", "flaky.sh": '[ "$1" ] || exit 1\n' });
    const store = storeOf(repo);
    const reflex = plant(store, { scope: ["other/**"], avoid: "touch marker", prefer: "touch -c marker" });
    plant(store, { insight: "Schemas are generated", scope: ["db/**"] });
    expect(repo.ask(["connect", client, "--no-test"]).exit).toBe(0);

    const { requests } = runWithModel(repo, client, [
      { shell: "touch marker" },
      { shell: "cat db/schema.sql" },
      { shell: "sh flaky.sh" },
      { shell: "sh flaky.sh --retry" },
      { shell: "echo good > value.txt" },
      { text: "fixed" },
      { mcp: "hardknock_run_trial", args: { task: "Mend the value", test_cmd: TEST } },
    ]);
    const trial = repo.ask(["show"]);
    const firstWith = (pattern) => requests.findIndex((request) => pattern.test(JSON.stringify(request)));
    expect(existsSync(join(repo.root, "marker"))).toBe(false);
    expect({
      denial: firstWith(/Dojo stopped this.*touch -c marker/),
      lesson: firstWith(/Schemas are generated/),
      request: firstWith(/no trial has tested these changes: \W*value.txt/),
      verdict: firstWith(new RegExp(trial.id.slice(0, 8))),
      turns: requests.length,
    }).toEqual({ denial: 1, lesson: 2, request: 6, verdict: 7, turns: 8 });
    expect(trial).toMatchObject({ verdict: "improved", sandbox: true, task: "Mend the value" });
    expect(repo.ask(["why", reflex]).firings).toMatchObject([{ client, next: "cat db/schema.sql", nextFailed: false }]);
    expect(repo.ask(["lesson", "list", "--status", "candidate"])).toMatchObject([{ prefer: "sh flaky.sh --retry" }]);
  },
);
