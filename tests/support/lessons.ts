import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { encodeRecord } from "../../src/lesson/encode-record.ts";
import { record } from "../../src/lesson/record-index.ts";
import { signatureOf } from "../../src/lesson/signature.ts";
import { openStore } from "../../src/store/open.ts";
import { makeRepo } from "./repo.ts";

export const LOCK_ERROR = "LockError: tenant 4711 is locked by /srv/reports/nightly.py";
export const MIGRATION = {
  "migrate.sh": `[ "$1" = --online ] || { echo "${LOCK_ERROR}" >&2; exit 1; }\ntouch migrated\n`,
  "db/schema.sql": "create table a (b);\n",
};
export const CLAIM = { avoid: "sh migrate.sh", prefer: "sh migrate.sh --online", check: "test -f migrated" };

/** Runs `dojo lesson add` with no sandbox, unless `sandbox` is among the flags. A flag that is null is left out. */
export function addLesson(repo, { insight = "Migrate online", sandbox = false, ...flags } = {}, options = {}) {
  const words = Object.entries({ ...CLAIM, ...flags }).flatMap(([name, values]) =>
    [values ?? []].flat().flatMap((value) => (value === true ? [`--${name}`] : [`--${name}`, value])),
  );
  return repo.ask(["lesson", "add", insight, ...(sandbox ? [] : ["--no-sandbox"]), ...words], options);
}

export function verify(repo, id, flags = ["--no-sandbox"]) {
  return repo.ask(["lesson", "verify", id, ...flags]);
}

export function claim(parts = {}) {
  const usual = {
    insight: "Migrate online",
    scope: ["**"],
    watch: [],
    chaos: [],
    folder: "",
    given: null,
    skill: null,
    fix: null,
  };
  return { kind: "claim", ...usual, ...CLAIM, ...parts };
}

let clock = Date.parse("2027-01-01");

export function event(kind, lesson, parts = {}) {
  clock += 1000;
  const common = { kind, lesson, at: new Date(clock).toISOString(), by: { kind: "person", name: "test" } };
  if (kind === "proposal") return { ...common, ...parts };
  const own = {
    evidence: { outcome: "proven", confidence: 0.96, trials: [trialDigest()], signature: signatureOf([]) },
    retirement: { purged: false },
  }[kind];
  const conditions = kind === "retirement" ? {} : { conditions: { tools: {}, files: {} } };
  return { ...common, reason: kind, supersedes: [], ...conditions, ...own, ...parts };
}

function trialDigest() {
  const hex = (length) => randomBytes(length / 2).toString("hex");
  const scores = { avoid: { runs: 6, failed: 6 }, nothing: { runs: 6, failed: 6 }, prefer: { runs: 6, failed: 0 } };
  const rest = { verdict: "improved", pairs: 6, sandboxed: false, platform: "linux", fixed: [], against: null };
  return {
    id: hex(12),
    question: hex(12),
    commit: hex(40),
    tree: hex(40),
    chaos: [],
    fingerprint: hex(64),
    scores,
    ...rest,
  };
}

/** Writes a proven lesson straight into a store, for tests of what comes after its trial. */
export function plant(store, parts = {}, evidence = {}) {
  const { id } = encodeRecord(claim(parts));
  record(store, [claim(parts), event("proposal", id), event("evidence", id, evidence)]);
  return id;
}

export function storeOf(repo) {
  repo.sh("mkdir -p .git/hardknock");
  const store = openStore(join(repo.root, ".git/hardknock/store.db"));
  onTestFinished(() => store.close());
  return store;
}

/** Clones of one bare repository. */
export function team(size, files = MIGRATION) {
  const first = makeRepo(files);
  const remote = first.at(join(first.outside, "remote.git"));
  first.sh(`git clone -q --bare . ${remote.root}`);
  const clones = Array.from({ length: size }, (_, n) => {
    first.sh(`git clone -q ${remote.root} ../clone${n}`);
    return first.at(join(first.outside, `clone${n}`));
  });
  return { remote, clones };
}
