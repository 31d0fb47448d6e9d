import { expect, test } from "vitest";
import { judgeCommand } from "../../src/guard/judge.ts";
import { disposablePlace } from "../../src/guard/place.ts";
import { expectRules, placeIn, repoIn } from "./scene.ts";

test("an ignored worktree or clone is judged by its own unsaved work", async () => {
  const repo = repoIn("clean");
  repo.sh(`echo .trees > .git/info/exclude; echo repos >> .git/info/exclude
    git worktree add -q .trees/idle; git worktree add -q .trees/busy; echo 2 > .trees/busy/src/app.js
    git worktree add -q .trees/staged; echo 2 > .trees/staged/staged.txt; git -C .trees/staged add .
    git worktree add -q --detach .trees/loose; git -C .trees/loose commit -q --allow-empty -m work
    git worktree add -q ../beside; echo 2 > ../beside/new.js
    for name in same ahead stashed; do git clone -q . repos/$name; done; ln -s ../.trees repos/link
    git tag v1; git clone -q --depth 1 --branch v1 "file://$PWD" repos/tagged 2>/dev/null
    git -C repos/ahead commit -q --allow-empty -m work; echo 2 > repos/stashed/staged.txt; git -C repos/stashed stash -q`);
  await expectRules(placeIn(repo), {
    "rollback.unsaved": [
      "rm -rf .trees/busy",
      "rm -rf .trees/staged",
      "rm -rf .trees/b*",
      "rm -rf .trees/busy/src",
      "rm .trees/*/src/app.js",
      "rm -rf ../beside",
      "find .trees -name '*.js' -delete",
      "git clean -ffdx .trees/busy",
      "git clean -f -d --force -X .trees/busy",
    ],
    "rollback.repository": [
      "rm -rf repos",
      "rm -r repos/ahead",
      "rm -r repos/stashed",
      "rm -r .trees/loose",
      "git clean -xdff repos",
    ],
    allow: [
      "rm -rf .trees/idle repos/same repos/tagged repos/link",
      "rm -rf .trees/busy/docs repos/ahead/src",
      "find . -name '*.log' -delete",
      "git clean -fdx -e .env; git clean -ffd; git clean -ffdx docs; git clean -ffdx -e .env -e repos -e .trees",
    ],
  });
  expect((await judgeCommand("rm -rf .trees/busy", placeIn(repo))).reason).toContain("`.trees/busy/src/app.js`");
});

test("replacing `.env` or its kind is asked about where its content would be lost", async () => {
  const repo = repoIn("clean").commit({ ".env.test": "A=1\n" });
  repo.write({
    ".env.example": "KEY=\n",
    "copy/.env": "KEY=1\n",
    "other/.env": "B=2\n",
    "tls.key": "k",
    "empty.env": "",
  });
  await expectRules(placeIn(repo), {
    "rollback.overwrite": [
      "cp .env.example .env",
      "mv -f .env.example .env",
      "cp other/.env .",
      "cp other/.env* .",
      "cp -r other/. .",
      "rsync -a other/ ./",
      "ln -sf other/.env .env",
      "echo A=1 > .env",
      ": > .env",
      "sort .env | tee .env",
      "cat > .env <<E\nA=1\nE",
      "cd src && cat ../.env.example >| ../.env",
      "[ -f .env ] && cp .env.example .env",
      "[ -f .env ] || echo missing; cp .env.example .env",
      "openssl genrsa -out tls.key",
    ],
    allow: [
      "echo A=1 >> .env; echo A=1 | tee -a .env; sed -i s/1/2/ .env",
      "cp -n .env.example .env; cp --update=none .env.example .env; cp -b .env.example .env; ln -s other/.env .env",
      "cp copy/.env .env; cat copy/.env > .env; cp -r other .",
      "cat > .env <<E\nKEY=1\nMORE=2\nE",
      "cp .env.example .env.local; echo A=2 > .env.test; echo A= > .env.example; echo A=1 > empty.env",
      "[ -f .env ] || cp .env.example .env",
      "test -e .env && echo there || cp .env.example .env",
      "[[ ! -f .env && -f .env.example ]] && cp .env.example .env",
      "if ! test -f .env; then cp .env.example .env; fi",
      "if [ -f .env ]; then exit; fi; cp .env.example .env",
      "cp .env .env.bak && cp .env.example .env",
      "grep -v OLD .env > new && mv new .env",
    ],
  });
  const disposable = disposablePlace(repo.root, repo.root, { env: repo.env });
  await expectRules(disposable, { allow: ["cp .env.example .env"] });
});

test("what follows a `cd` that may fail is judged in the present folder too", async () => {
  const place = placeIn(repoIn("dirty"));
  await expectRules(place, {
    "rollback.unsaved": [
      "cd build; rm -rf *",
      "cd build\nfind . -name '*.js' -delete",
      "pushd build; rm -rf src; popd",
      "cd build && make; rm -rf *",
      "cd build || echo missing; rm -rf *",
      "cd build || (echo missing; exit 1); rm -rf *",
      "cd build; cd deeper; rm -rf *",
      "cd build; cd src && rm *.js",
      "[ -d build ] && cd build; rm -rf *",
      "rm -r docs; cd docs; rm -rf *",
      "set -e; set +e; cd build; rm -rf *",
      "sh -c 'cd build; rm -rf *'",
      "cd /tmp/no/such/clone; git reset --hard",
    ],
    allow: [
      "cd docs; rm -rf *",
      "cd build && make && rm -rf *",
      "cd build || exit 1; rm -rf *",
      "die() { echo no; exit 1; }; cd build || die; rm -rf *",
      "mkdir -p build/a; cd build; rm -rf *",
      "cd $(mktemp -d); rm -rf *",
      "set -euo pipefail; cd build; rm -rf *",
      "bash -ec 'cd build; rm -rf *'",
      "if cd build; then rm -rf *; fi",
      "if ! cd build; then exit; fi; rm -rf *",
      "if [ -d build ]; then cd build; rm -rf *; fi",
      "[[ -d build ]] || exit; cd build; rm -rf *",
      "cd build; rm -rf out *.o",
    ],
  });
  expect((await judgeCommand("cd build; rm -rf *", place)).reason).toMatch(/^If the `cd` into `build` fails, /);
});

test("emptying another checkout's node_modules through a link is asked about", async () => {
  const repo = repoIn("clean").commit({ "package.json": "{}" });
  repo.sh('git worktree add -q ../task; git worktree add -q ../bare; ln -s "$PWD/node_modules" ../task/node_modules');
  await expectRules(placeIn(repo), {
    "rollback.linked-modules": [
      "cd ../task && npm ci",
      "cd ../task/src && npm clean-install --omit=dev",
      "npm --prefix ../task ci",
      "pnpm -C ../task install",
      "cd ../task && rm -rf node_modules/*",
      `cd ../bare && ln -s ${repo.root}/node_modules . && npm ci`,
    ],
    allow: [
      "npm ci; rm -rf node_modules/*",
      "cd ../task && npm test && npm ci --dry-run",
      "cd ../task && rm -rf node_modules && npm ci",
    ],
  });
});
