import { existsSync, mkdirSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { runAgentTrial } from "../../src/app/agent-trial.ts";
import { redactor } from "../../src/process/redact.ts";
import { bubblewrap } from "../../src/reality/sandbox/bubblewrap.ts";
import { Sandbox } from "../../src/reality/sandbox/sandbox.ts";
import { seatbelt } from "../../src/reality/sandbox/seatbelt.ts";
import { addLesson, MIGRATION } from "../support/lessons.ts";
import { fixedRepo, scratchFolder, TEST, writeFiles } from "../support/repo.ts";

afterEach(() => vi.unstubAllEnvs());

function withBubblewrap(script) {
  const repo = fixedRepo({ ...MIGRATION, ".hardknock/config.toml": `command = "${TEST}"\n` });
  writeFiles(repo.outside, { "bin/bwrap": `#!/bin/sh\n${script}\n` });
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
  return repo;
}

describe.runIf(process.platform === "linux")("a sandbox that does not work", () => {
  test("judges no trial and no lesson, though it can start a shell", () => {
    const repo = withBubblewrap('for last; do :; done; [ "$last" = : ] || { echo Operation not permitted; exit 1; }');
    const refusal = { code: "no_sandbox", message: expect.stringContaining("Operation not permitted") };
    expect(repo.trial(TEST, ["--sandbox"]).error).toMatchObject(refusal);
    expect(addLesson(repo, { sandbox: true }).error).toMatchObject(refusal);
  });

  test("is found out by `dojo doctor` where its writes do not reach the reality", () => {
    const check = withBubblewrap("exit 0")
      .ask(["doctor"])
      .checks.find(({ name }) => name === "sandbox");
    expect(check).toMatchObject({
      name: "sandbox",
      status: "warning",
      detail: expect.stringContaining("write a file"),
    });
  });

  test("has its remedy named by `dojo connect`, and to an agent", async () => {
    const repo = withBubblewrap("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    expect(repo.dojo(["connect", "--client", "claude"]).stdout).toContain("bwrap-userns-restrict");
    for (const name of ["XDG_CACHE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, undefined);
    for (const name of ["PATH", "HOME"]) vi.stubEnv(name, repo.env[name]);
    const { hint } = await runAgentTrial({ cwd: repo.root, candidates: [] }).catch((error) => error);
    expect(hint).toMatch(/dojo connect --no-sandbox.*bwrap-userns-restrict/);
    expect(hint).not.toContain("add --no-sandbox");
  });
});

test.each([
  [undefined, "Install the bubblewrap package"],
  ["bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser -r"],
  ["bwrap: setting up uid map: Permission denied", "apparmor_parser -r"],
  ["bwrap: No permissions to create new namespace, likely because the kernel", "seccomp=unconfined"],
  ["bwrap: Creating new namespace failed: Operation not permitted", "seccomp=unconfined"],
  ["bwrap: Failed to make / slave: Permission denied", "apparmor=unconfined"],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "systempaths=unconfined"],
])("the remedy for %s", (complaint, remedy) => {
  expect(bubblewrap.remedy(complaint)).toContain(remedy);
});

describe("the macOS profile", () => {
  async function confined() {
    const top = scratchFolder();
    const home = join(top, "home");
    writeFiles(top, {
      "home/.gitconfig": "",
      "home/.rustup/settings.toml": "",
      "home/Library/pnpm/pnpm": "",
      "Xcode_16.app/Contents/Developer/usr/bin/git": "",
      "tmp/notes": "",
    });
    vi.stubEnv("HOME", home);
    vi.stubEnv("DEVELOPER_DIR", join(top, "Xcode_16.app/Contents/Developer"));
    const cache = join(home, ".cache/dojo");
    const slot = { dir: join(cache, "slot"), root: join(cache, 'slot/a "reality"') };
    mkdirSync(slot.root, { recursive: true });
    const terms = { hidden: [cache], readable: [], binFolders: [], redact: redactor([]) };
    const sandbox = await Sandbox.open(terms, { ...seatbelt(join(top, "tmp")), program: "/bin/sh" });
    const objects = join(home, "project/.git/objects");
    const own = { moved: [{ from: objects, to: objects }], aliases: [join(home, "project")] };
    const [, , profile] = sandbox.confine(["true"], slot, slot.root, own);
    return { top, home, slot, profile, env: sandbox.environment(process.env, slot) };
  }

  /** Seatbelt's order: rules that name the operation come before wildcards, and among equals the last wins. */
  function allows(profile, operation, path) {
    const rules = [...profile.matchAll(/^\((allow|deny) ([^(]+) \(subpath (".*")\)\)$/gm)].filter(([, , , folder]) =>
      `${path}/`.startsWith(`${JSON.parse(folder)}/`),
    );
    const lastFor = (name) => rules.findLast(([, , operations]) => operations.split(" ").includes(name));
    return (lastFor(operation) ?? lastFor(operation.replace(/-data$/, "*")))?.[1] === "allow";
  }

  test("opens the reality, toolchains and new files in /tmp, and nothing else of the user's", async () => {
    const { top, home, slot, profile } = await confined();
    const expected = {
      [`${slot.root}/file`]: "rw",
      [`${slot.dir}/home/file`]: "rw",
      [`${top}/tmp/new`]: "rw",
      [`${home}/.rustup/settings.toml`]: "r",
      [`${home}/Library/pnpm/pnpm`]: "r",
      [`${home}/project/.git/objects/pack`]: "r",
      [`${top}/Xcode_16.app/Contents/Info.plist`]: "r",
      [`${top}/tmp/notes`]: "",
      [`${home}/.gitconfig`]: "",
      [`${home}/project/.env`]: "",
      [`${slot.dir}/state.json`]: "",
    };
    const accessTo = (path) =>
      (allows(profile, "file-read-data", path) ? "r" : "") + (allows(profile, "file-write-data", path) ? "w" : "");
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, accessTo(path)]))).toEqual(expected);
  });

  test("allows sockets in the reality and the folder helper, and no network", async () => {
    const { slot, profile } = await confined();
    expect(profile).toContain("(allow system-socket (socket-domain AF_UNIX))");
    expect(profile).toContain(`(allow network-outbound (remote unix-socket (subpath ${JSON.stringify(slot.root)})))`);
    expect(profile).toContain('(global-name "com.apple.bsd.dirhelper")');
    expect(profile.split("\n").filter((rule) => /network/.test(rule) && !/unix-socket/.test(rule))).toEqual([]);
  });

  test("comes with a home folder that holds the toolchains and no settings", async () => {
    const { home, env } = await confined();
    expect(readdirSync(env.HOME).sort()).toEqual([".rustup", "Library"]);
    expect(readlinkSync(join(env.HOME, "Library/pnpm"))).toBe(join(home, "Library/pnpm"));
    expect(existsSync(join(env.HOME, ".rustup/settings.toml"))).toBe(true);
  });
});
