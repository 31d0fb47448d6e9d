import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findEnvironments, needsProtection } from "../../src/ecosystems/python/find-environments.ts";
import { outsideEnvironments } from "../../src/ecosystems/python/outside-environments.ts";
import { filesToLink } from "../../src/reality/outside/copy.ts";
import { relocateSettings } from "../../src/reality/relocate.ts";
import { fixedRepo, scratchFolder, TEST, TIERS, writeFiles } from "../support/repo.ts";

afterEach(() => vi.unstubAllEnvs());

describe("a carried file that names the checkout", () => {
  test.each([
    ["DB=TOP/my app/dev.db", "DB=/reality/dev.db"],
    ['URL="sqlite:///TOP/my app/dev.db"', 'URL="sqlite:////reality/dev.db"'],
    ["URL=file:TOP/my%20app/dev.db?mode=rw", "URL=file:/reality/dev.db?mode=rw"],
    ["URL=file://TOP/link?x\r\n", "URL=file:///reality?x\r\n"],
    ["A=TOP/link/new/file:TOP/above/my app", "A=/reality/new/file:/reality"],
    ["DB=TOP/inner/x", "DB=/reality/data/x"],
    ["A=~/link/a B=$HOME/link/b", "A=/reality/a B=/reality/b"],
    ["A=TOP/my app-2/x B=TOP/other C=http://host/link", undefined],
  ])("%s", (text, moved) => {
    const top = scratchFolder();
    vi.stubEnv("HOME", top);
    for (const folder of ["my app/data", "my app-2"]) mkdirSync(join(top, folder), { recursive: true });
    for (const [link, target] of Object.entries({ link: "my app", above: ".", inner: "my app/data" }))
      symlinkSync(target, join(top, link));
    const content = Buffer.from(text.replaceAll("TOP", top));
    expect(relocateSettings(content, [[`${top}/my app`, "/reality"]])?.toString()).toBe(moved);
  });

  test("leads to the reality in the portable tier, as a variable does", () => {
    const repo = fixedRepo({ ".gitignore": ".env\n*.db\n" }, { tier: "portable" });
    repo.sh("ln -s project ../link; echo precious | tee a.db b.db; echo A=$PWD/a.db > .env");
    repo.env.B = `${repo.outside}/link/b.db`;
    const before = repo.state();
    const result = repo.trial(`. ./.env; : > $A; : > $B; test -f a.db -a -f b.db && ${TEST}`);
    expect(result).toMatchObject({ verdict: "improved", notices: [] });
    expect(repo.state()).toEqual(before);
  });
});

describe("a Python environment outside the checkout", () => {
  test.each(TIERS)("that is only on PATH takes a run's changes for that run alone, %s", (tier) => {
    const repo = fixedRepo({}, { tier });
    const env = repo.at(join(repo.outside, "env"));
    const install = `#!/bin/sh\necho new >> ${env.root}/lib/installed\n`;
    env.write({ "conda-meta/history": "", "lib/installed": "", "bin/add": install });
    repo.env.PATH = `${env.root}/bin:${repo.env.PATH}`;
    const before = env.state();
    const isInstalledOnce = 'test "$(cat "$(dirname "$(command -v add)")/../lib/installed")" = new';
    expect(repo.trial(`add && ${isInstalledOnce} && ${TEST}`)).toMatchObject({ verdict: "improved", isolation: tier });
    expect(env.state()).toEqual(before);
  });

  test("that is copied on demand is not copied until pip installs into it", () => {
    const repo = fixedRepo({}, { tier: "portable" });
    const env = repo.at(join(repo.outside, "base"));
    env.write(Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`conda-meta/${n}.json`, ""])));
    env.write({ "lib/log": "", "bin/pip": `#!/bin/sh\n[ "$1" = list ] || echo "$1" >> ${env.root}/lib/log\n` });
    repo.env.PATH = `${env.root}/bin:${repo.env.PATH}`;
    const before = env.state();
    const copies = () => repo.sh(`find ${repo.cache} -name conda-meta`);
    expect(repo.trial("pip list").verdict).toBe("unchanged");
    expect(copies()).toBe("");
    expect(repo.trial("pip install .").verdict).toBe("unchanged");
    expect(copies()).not.toBe("");
    expect(env.state()).toEqual(before);
  });

  test("is found through variables and commands, and a large conda base is copied only on demand", () => {
    const repo = fixedRepo();
    const at = (path) => join(repo.outside, path);
    const packages = Array.from({ length: 60 }, (_, n) => [`large/conda-meta/${n}.json`, ""]);
    const marks = ["a/pyvenv.cfg", "b/pyvenv.cfg", "base/conda-meta/history", "base/envs/c/conda-meta/history"];
    writeFiles(repo.outside, Object.fromEntries([...packages, ...marks.map((path) => [path, ""])]));
    const variables = { PYTHON: at("a/bin/python"), CONDA_EXE: at("base/bin/conda"), CONDA_PREFIX: at("large") };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    const lines = [`. ${at("b/bin/activate")}`, `${at("base/envs/c/bin/pip")} install .`];
    const found = () =>
      [...findEnvironments(repo.root, repo.cache, lines)].filter(([path]) => path.startsWith(repo.outside));
    const small = ["a", "b", "base/envs/c"].map((name) => [at(name), "always"]);
    vi.stubEnv("CONDA_DEFAULT_ENV", "base");
    expect(found()).toEqual([...small, [at("large"), "on-demand"]]);
    vi.stubEnv("CONDA_DEFAULT_ENV", "large");
    expect(found()).toEqual([...small, [at("large"), "always"]]);
  });

  test("is never the home folder, whatever marks it has", () => {
    const home = scratchFolder();
    writeFiles(home, { "pyvenv.cfg": "" });
    expect(needsProtection(home, "/project", "/cache")).toBe(true);
    vi.stubEnv("HOME", home);
    expect(needsProtection(home, "/project", "/cache")).toBe(false);
  });

  test("is copied whole if it is small, and otherwise has links for its libraries and largest files", () => {
    const sizes = {
      "/bin/python3": 9e6,
      "/bin/pip": 200,
      "/lib/a.pth": 500,
      "/lib/a.py": 10,
      "/lib/a.so": 1,
      "/lib/data": 500,
    };
    const files = new Map(Object.entries(sizes).map(([key, size]) => [key, `f${size} 1 1`]));
    const linked = (mostBytes) =>
      [...files.keys()].filter((key) => filesToLink(files, outsideEnvironments, mostBytes).has(key));
    expect(linked(1e7)).toEqual([]);
    expect(linked(100)).toEqual(["/lib/a.so", "/lib/data"]);
  });
});
