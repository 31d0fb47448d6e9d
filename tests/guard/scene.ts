import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { judgeCommand } from "../../src/guard/judge.ts";
import { placeOf } from "../../src/guard/place.ts";
import { makeRepo } from "../support/repo.ts";

const FILES = {
  "src/app.js": "1\n",
  "docs/a.md": "a\n",
  "staged.txt": "1\n",
  ".gitignore": "node_modules\n.env\nlink\n",
};
const STATES = {
  clean: () => {},
  dirty: (repo) =>
    repo.write({ "src/app.js": "2\n", "src/new.js": "2\n", "staged.txt": "2\n" }).sh(`git add staged.txt
      git config alias.undo 'reset --hard'; git config alias.wipe '!rm -r src'`),
  history: (repo) =>
    repo.sh(`git branch merged; git checkout -qb unmerged; git commit -q --allow-empty -m work; git checkout -q main
      echo 2 > src/app.js; git stash -q`),
};

/** A checkout in one of the states, with an ignored `.env` and a link into the home folder. */
export function repoIn(state, options = {}) {
  const repo = makeRepo(FILES, options).write({ ".env": "KEY=1\n", "node_modules/a/index.js": "" });
  repo.at(repo.env.HOME).write({ "work/notes.txt": "" });
  symlinkSync(join(repo.env.HOME, "work"), join(repo.root, "link"));
  STATES[state](repo);
  return repo;
}

export function placeIn(repo, options = {}) {
  return placeOf(repo.root, { env: { HOME: repo.env.HOME }, ...options });
}

/** Judges the lines listed under each rule. None is run. */
export async function expectRules(place, rules, translate = (line) => line) {
  for (const [rule, lines] of Object.entries(rules))
    for (const line of lines)
      expect.soft((await judgeCommand(translate(line), place)).rule ?? "allow", line).toBe(rule);
}
