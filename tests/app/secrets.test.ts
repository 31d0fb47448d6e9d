import { readFileSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DIFFERS } from "../../src/process/mask-diff.ts";
import { DOJO, fixedRepo, makeRepo, TEST } from "../support/repo.ts";

const dojo = `"${process.execPath}" "${DOJO}"`;
const latin1 = (text) => Buffer.from(text, "latin1");

test("a piped patch has the tested bytes, and Git refuses a masked one", () => {
  const repo = fixedRepo({ "old.test.txt": latin1("caf\xe9\r\n") }).write({
    "old.test.txt": latin1("caf\xe8\r\n"),
    "a.test.py": 'password = "made-up-1"\nred = "\u001b[31m"',
    "b.test.bin": Buffer.from([0, 1, 255]),
  });
  const { id, candidate } = repo.trial(TEST);
  const treeFrom = (patch) => repo.sh(`git read-tree HEAD; ${patch} | git apply --cached; git write-tree`);
  expect(treeFrom(`${dojo} show --diff`)).toBe(candidate.tree);
  expect(treeFrom(`${dojo} reduce`)).toBe(candidate.tree);

  const { diff } = repo.json(["show", id, "--diff"]);
  expect(diff).toContain('+password = "[redacted]"\n+red = "\u001b[31m"');
  expect(diff).toContain("-caf\\xe9\r\n+caf\\xe8\r\n");
  repo.write({ "../masked.patch": diff });
  expect(() => treeFrom("cat ../masked.patch")).toThrow("corrupt patch");
});

test("a report masks what was secret in the trial, names no own folder, and keeps every change", () => {
  const [token, typed, written] = ["only set for the trial", "Typed-Pw-77", "Written-Pw-88"];
  const repo = makeRepo({ "a.txt": "" });
  const [home, link, cache] = [repo.env.HOME, join(repo.outside, "link"), join(repo.outside, "elsewhere")];
  symlinkSync(home, link);
  repo.env.HOME = link;
  const script = `pwd -P; echo "$2 ${home}/x $HOME/y ${userInfo().homedir}/z"; cut -d'"' -f2 b.py`;
  repo.commit({ "a.txt": `${home}/data\n`, "b.py": 'password = "earlier"\n', "test.sh": script });
  repo.write({ "a.txt": `~/data\né ${token}\n`, "b.py": `password = "${written}"\n`, "c.bin": `\0${token}` });
  const env = { MY_API_TOKEN: token, XDG_CACHE_HOME: cache };
  const { id } = repo.json(["trial", "--", "sh", "test.sh", "--password", typed], { env });

  const { file } = repo.ask(["report", "--output", "../report.html"]);
  const html = readFileSync(file, "utf8");
  for (const hidden of [token, typed, written, repo.outside]) expect(html).not.toContain(hidden);
  const { diff, runs } = JSON.parse(/application\/json"[^>]*>(.*?)<\/script>/.exec(html)[1]).answers[`trials/${id}`];
  expect(diff).toContain("-[home]/data\n+~/data\n+é [redacted]\n");
  expect(diff).toContain(`-password = "[redacted]"\n${DIFFERS}\n+password = "[redacted]"\n`);
  expect(diff).toMatch(/GIT binary patch\n$/);
  expect(runs[0].log).toContain("[redacted] ~/x ~/y ");
  expect(repo.json(["show", "--diff"]).diff).not.toContain(token);
  const stored = readFileSync(join(repo.root, ".git/hardknock/store.db"), "latin1");
  for (const secret of [token, typed]) expect(stored).not.toContain(secret);
});

test("a lesson whose command holds a password is refused", () => {
  const { error } = fixedRepo().ask([
    "lesson",
    "add",
    "Seed first",
    "--avoid",
    "false",
    "--prefer",
    "true -u me:Pw-77x",
  ]);
  expect(error.message).toBe("A lesson cannot hold a secret: true -u me:[redacted]");
});

test("a patch lesson is shared without the secrets of the line that it keeps", () => {
  const repo = fixedRepo({ "a.py": 'login("only for the trial", password="hunter")\n' }).write({ "a.py": "login()\n" });
  const { id } = repo.json(["trial", "--", TEST], { env: { MY_API_TOKEN: "only for the trial" } });
  const code = 'login("[redacted]", password="[redacted]")';
  expect(repo.ask(["lesson", "add", "Log in plainly", "--from", id]).fix.trigger.code).toBe(code);
  repo.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git");
  repo.ask(["sync"]);
  const shared = repo.sh("git -C ../remote.git log -p refs/hardknock/lessons");
  expect(shared).toContain("Log in plainly");
  expect(shared).not.toMatch(/hunter|only for the trial/);
});
