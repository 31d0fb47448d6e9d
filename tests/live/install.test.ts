import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { remove } from "../../src/core/files.ts";
import { fixedRepo, PROJECT, scratchFolder, TEST } from "../support/repo.ts";

/** `.ci/run` puts Node 22 and the package managers here. */
const INSTALLERS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "dojo-ci-installers");
const NODE_22 = join(INSTALLERS, "bin/node");
const README = readFileSync(join(PROJECT, "README.md"), "utf8");

// Where npm has to compile SQLite, it does so unoptimised, and only the first time.
const OWN_NODE = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:npm_|VITEST)/.test(name))),
  CC: "ccache cc",
  CXX: "ccache c++",
  CCACHE_DIR: `${INSTALLERS}/ccache`,
  CFLAGS: "-O0",
  CXXFLAGS: "-O0",
};
const sh = (line, cwd, env = OWN_NODE) =>
  execFileSync("sh", ["-ec", line], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

/** An environment with Node 22 and that npm, whose PATH has no compiler, `make` or Python. */
function node22(npmVersion) {
  const bin = scratchFolder();
  const programs = {
    node: NODE_22,
    npm: join(INSTALLERS, `node_modules/npm${npmVersion}/bin/npm-cli.js`),
    pnpm: join(INSTALLERS, "node_modules/pnpm/pnpm"),
  };
  for (const name of ["sh", "git", "env", "sed", "dirname", "basename", "readlink", "uname"])
    programs[name] = sh(`command -v ${name}`, bin);
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  const env = { ...OWN_NODE, PATH: bin };
  expect(sh("for name in cc c++ gcc g++ clang make python3; do command -v $name || :; done", bin, env)).toBe("");
  return env;
}

/** Dojo itself needs the system's usual programs. */
const withSystem = (env) => ({ ...env, PATH: `${env.PATH}:${OWN_NODE.PATH}` });

/** The project's files as they are now, in a repository of their own. */
function freshClone(folder = scratchFolder()) {
  const clone = join(folder, "clone");
  for (const path of sh("git ls-files -co --exclude-standard", PROJECT).split("\n"))
    cpSync(join(PROJECT, path), join(clone, path));
  sh("git init -q; git add -A; git -c user.name=test -c user.email=test@localhost commit -qm all", clone);
  return clone;
}

function installedIn(prefix, env = OWN_NODE) {
  const repo = fixedRepo();
  repo.env.PATH = withSystem(env).PATH;
  return (args) => JSON.parse(repo.sh(`TMPDIR="$OUTSIDE" "${prefix}/bin/dojo" ${args}`));
}

function expectWorking(prefix, env = OWN_NODE) {
  const dojo = installedIn(prefix, env);
  expect(dojo(`trial --json -- ${TEST}`).verdict).toBe("improved");
  expect(dojo("init --json").created).toBe(true);
}

function expectDemo(clone, env) {
  const [command] = /^npm ci && .*demo/m.exec(README);
  const scratch = scratchFolder();
  expect(sh(command, clone, { ...env, TMPDIR: scratch, XDG_CACHE_HOME: scratch })).toMatch(/^improved /m);
}

const gitInstall = (clone) => /npm install -g [^`]*GIT_URL/.exec(README)[0].replace("GIT_URL", `"git+file://${clone}"`);

beforeAll(() => expect(existsSync(NODE_22), `.ci/run installs ${NODE_22}`).toBe(true));

describe("a clone", () => {
  test("runs the README's demo under this Node and its npm", () => expectDemo(freshClone(), OWN_NODE));

  test("runs the README's demo and tests under npm 12, and installs as the command", () => {
    const [clone, prefix, env] = [freshClone(), scratchFolder(), node22(12)];
    expectDemo(clone, withSystem(env));
    expect(sh("npm test -- tests/store/store.test.ts", clone, withSystem(env))).toMatch(/passed/);
    sh(`npm install -g --prefix "${prefix}" .`, clone, env);
    expectWorking(prefix, env);
  });
});

describe("the tarball", () => {
  const folder = join(tmpdir(), `dojo-test-tarball-${process.pid}`);
  let tarball = "";
  beforeAll(() => {
    const clone = freshClone(folder);
    tarball = join(folder, sh("npm pack --silent --pack-destination ..", clone));
    expect(sh("git status --porcelain", clone)).toBe("");
    remove(clone);
  });
  afterAll(() => remove(folder));

  const install = (prefix, env, flags = "") =>
    sh(`npm install -g ${flags} --prefix "${prefix}" "${tarball}" 2>&1`, prefix, env);

  test("installs under this Node and its npm, with the demo's files", () => {
    const prefix = scratchFolder();
    expect(install(prefix, OWN_NODE)).not.toMatch(/EBADENGINE|scripts/);
    expectWorking(prefix);
    expect(installedIn(prefix)("demo --json").verdict).toBe("improved");
  });

  test.each([10, 11, 12])("installs on Node 22 under npm %i with no flag, compiler or warning", (version) => {
    const [prefix, env] = [scratchFolder(), node22(version)];
    expect(install(prefix, env)).not.toMatch(/npm warn (?!Unknown user config)/);
    expectWorking(prefix, env);
  });

  test("installs on Node 22 under pnpm with no flag, compiler or warning", () => {
    const [home, env] = [scratchFolder(), node22(12)];
    const output = sh(`pnpm add -g "${tarball}" 2>&1`, home, {
      ...env,
      PNPM_HOME: home,
      PATH: `${home}/bin:${env.PATH}`,
    });
    expect(output).not.toMatch(/warn|ignored/i);
    expectWorking(home, env);
  });

  test("takes under 18 MB, parsers and installed packages aside, and its parsers load with no warning", () => {
    const [prefix, env] = [scratchFolder(), node22(12)];
    install(prefix, env);
    const root = join(prefix, "lib/node_modules/hardknock-dojo");
    expect(Number.parseInt(sh("du -sk --exclude=node_modules --exclude=parsers .", root), 10)).toBeLessThan(18 * 1024);
    const script = `
      const { parseSync } = await import("oxc-parser");
      const chunk = fs.readdirSync("dist").find((name) => name.startsWith("web-tree-sitter"));
      const { Parser, Language } = await import("./dist/" + chunk);
      await Parser.init({ locateFile: () => "dist/parsers/web-tree-sitter.wasm" });
      const go = new Parser().setLanguage(await Language.load("dist/parsers/tree-sitter-go.wasm"));
      console.log(parseSync("a.ts", "let a: b").program.type, go.parse("package a").rootNode.type);`;
    const loaded = spawnSync(NODE_22, ["--input-type=module", "-e", script], { cwd: root, encoding: "utf8" });
    expect(loaded).toMatchObject({ stdout: "Program source_file\n", stderr: "" });
  });

  test("without SQLite's module, Dojo names a command that installs it", () => {
    const [prefix, env] = [scratchFolder(), node22(12)];
    install(prefix, env);
    remove(join(prefix, "lib/node_modules/hardknock-dojo/node_modules/better-sqlite3"));
    const { status, stderr } = spawnSync(`${prefix}/bin/dojo`, ["log"], {
      cwd: fixedRepo().root,
      env,
      encoding: "utf8",
    });
    expect(status).toBe(2);
    const [, root, remedy] = /does not load in Node 22.*In (\S+), run `(.*?)`/s.exec(stderr);
    sh(remedy, root, env);
    expectWorking(prefix, env);
  });

  test.runIf(process.versions.node.startsWith("20."))(
    "Node 20 refuses the module of Node 22, and does not crash",
    () => {
      const prefix = scratchFolder();
      install(prefix, node22(12));
      const { status, stderr } = spawnSync(`${prefix}/bin/dojo`, ["log"], { cwd: fixedRepo().root, encoding: "utf8" });
      expect(status).toBe(2);
      expect(stderr).toMatch(/needs Node 22\.14 or later.*node scripts\/sqlite\/install\.js/s);
    },
  );
});

describe("a Git URL", () => {
  test("installs under this Node and its npm, and installs again over itself", () => {
    const [clone, prefix] = [freshClone(), scratchFolder()];
    for (const flag of ["", "--install-links"]) {
      // npm 10 fails on an earlier copy before any script of the package runs.
      if (sh("npm --version", prefix).startsWith("10."))
        sh(`npm uninstall -g --prefix "${prefix}" hardknock-dojo`, prefix);
      sh(`${gitInstall(clone)} ${flag} --prefix "${prefix}"`, prefix);
      expectWorking(prefix);
    }
  });

  test("installs under npm 12 by the README's command, with no compiler", () => {
    const [clone, prefix, env] = [freshClone(), scratchFolder(), node22(12)];
    sh(`${gitInstall(clone)} --prefix "${prefix}"`, prefix, env);
    expectWorking(prefix, env);
  });
});
