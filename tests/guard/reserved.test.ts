import { expect, test } from "vitest";
import { judgeCommand } from "../../src/guard/judge.ts";
import { judgeEdit } from "../../src/guard/reserved.ts";
import { placeIn, repoIn } from "./scene.ts";

const RULES = {
  "reserved.command": [
    "dojo lesson promote abc --yes",
    "dojo --json lesson retire abc",
    "npx -y hardknock-dojo@latest lesson purge",
    "node /opt/dojo/dist/dojo.js lesson review abc",
    "pnpm dojo approve abc",
    "bash -c 'dojo reflex disarm abc'",
    "dojo lesson verify --imported",
    "dojo lesson verify abc --yes",
    "dojo trial --no-sandbox -- npm test",
    "dojo connect codex --remove",
    "dojo worker --name a --allow-installs",
  ],
  "reserved.settings": [
    "echo x >> ~/.config/dojo/config.toml",
    "cd ~/.config && sed -i.bak s/a/b/ dojo/config.toml",
    "perl -pi -e s/a/b/ ~/.config/do*/config.toml",
    "echo x | tee $HOME/.config/dojo/approvals",
    "cp -r dojo ~/.config/",
    "rm -rf ~/.config/dojo",
    "mv ~/.config /tmp/config",
  ],
  "reserved.store": [
    "rm -rf .git/hardknock",
    "rm -rf .git/hard*",
    "mv .git/hardknock/store.db /tmp",
    "sqlite3 .git/hardknock/store.db 'insert into records values (1)'",
    "find .git/hardknock -name '*.db' -delete",
  ],
  null: [
    "dojo lesson add 'never dojo approve' --avoid a --prefer b",
    "dojo lesson verify abc",
    "dojo lesson search promote",
    "dojo approve --help",
    "dojo connect codex",
    "dojo trial -- chromium --no-sandbox",
    "sed s/a/b/ ~/.config/dojo/config.toml",
    "cp ~/.config/dojo/config.toml /tmp",
    "mkdir -p ~/.config ~/.config/dojo-other",
    "sqlite3 -readonly .git/hardknock/store.db .tables",
    "echo x > .hardknock/config.toml",
  ],
};

test("what is reserved for a person is denied to an agent, and to no one else", async () => {
  const repo = repoIn("clean");
  const [agent, person] = [placeIn(repo, { forAgent: true }), placeIn(repo)];
  for (const [rule, lines] of Object.entries(RULES)) {
    for (const line of lines) {
      expect.soft(String((await judgeCommand(line, agent)).rule), line).toBe(rule);
      expect.soft((await judgeCommand(line, person)).decision, line).not.toBe("deny");
    }
  }
});

test("an agent's edits are judged by where they land", () => {
  const repo = repoIn("clean");
  repo.sh("mkdir -p ../config/dojo; ln -s ../config/dojo shortcut");
  const env = { HOME: repo.env.HOME, XDG_CONFIG_HOME: `${repo.outside}/config` };
  const paths = ["../config/dojo/a.toml", "shortcut/a.toml", `${repo.root}/src/../.git/hardknock/a`, "src/app.js"];
  expect(paths.map((path) => judgeEdit(path, placeIn(repo, { forAgent: true, env })).rule)).toEqual([
    "reserved.settings",
    "reserved.settings",
    "reserved.store",
    null,
  ]);
  expect(judgeEdit(paths[0], placeIn(repo, { env })).decision).toBe("allow");
});
