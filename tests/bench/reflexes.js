import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DOJO, env, importSource, scratch, sh, write } from "./measure.js";

const { record, encodeRecord, openStore, recordsOf } = await importSource(
  "lesson/record-index",
  "lesson/encode-record",
  "store/open",
  "store/records",
);

/** A repository with so many proven lessons, each with an armed reflex. */
export function repositoryWithReflexes(size) {
  const root = join(scratch, `${size}`);
  write(root, "task.sh", '[ "$2" ] && touch done\n');
  write(root, "package.json", "{}\n");
  sh("git init -q; git add .; git commit -qm one", root);
  const dojo = (line) => JSON.parse(sh(`node ${DOJO} ${line} --json`, root));
  const { id } = dojo(
    'lesson add Real --avoid "sh task.sh a" --prefer "sh task.sh a --safe" --check "test -f done" --no-sandbox',
  );
  const store = openStore(join(root, ".git/hardknock/store.db"));
  const [claim, evidence] = ["claim", "evidence"].map(
    (kind) => recordsOf(store, id).find(({ body }) => body.kind === kind).body,
  );
  const bodies = Array.from({ length: size - 1 }, (_, n) => {
    const avoid = [`npm run task${n}`, `make target${n}`, `git fetch remote${n}`, `sh task.sh job${n}`][n % 4];
    const body = {
      ...claim,
      insight: `Lesson ${n}`,
      avoid,
      prefer: `${avoid} --safe`,
      scope: [n % 2 ? "**" : `pkg${n % 100}/**`],
    };
    return [body, { ...evidence, lesson: encodeRecord(body).id }];
  });
  record(store, bodies.flat());
  store.close();
  const armed = JSON.parse(
    execFileSync("node", [DOJO, "reflex", "list", "--json"], { cwd: root, env, maxBuffer: 2 ** 28 }),
  ).filter((each) => each.armed);
  if (armed.length !== size) throw new Error(`${armed.length} of ${size} reflexes are armed`);
  return root;
}
