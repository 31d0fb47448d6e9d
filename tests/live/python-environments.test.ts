import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeRepo, TIERS } from "../support/repo.ts";

const OFFLINE = "-q --no-index --no-build-isolation";
const PIP = `python -m pip install ${OFFLINE}`;
/** It passes only where the run has installed the arm's own source. */
const CHECK = `test "VALUE = $(python -c 'import calc; print(calc.VALUE)')" = "$(cat src/calc/__init__.py)"`;

function project(recipe, tier) {
  const repo = makeRepo(
    {
      ".gitignore": "__pycache__\n*.egg-info\nbuild\n",
      "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
      "src/calc/__init__.py": "VALUE = 1\n",
      "check.sh": `set -e\n${recipe}\n`,
    },
    { tier },
  );
  const env = repo.at(join(repo.outside, "env"));
  repo.sh(`python3 -m venv --without-pip --system-site-packages ../env; . ../env/bin/activate; ${PIP} .; rm -r build`);
  return { repo: repo.write({ "src/calc/__init__.py": "VALUE = 2\n" }), env };
}

describe.each(TIERS)("%s", (tier) => {
  const activate = '. "$OUTSIDE/env/bin/activate"';

  test.each([
    ["pip, where it is only on PATH", `export PYTHONPATH=; ${PIP} .; ${CHECK}`, true, []],
    ["pip, in the sandbox", `${PIP} -e .; ${CHECK}`, true, ["--sandbox"]],
    ["pip, where only the script names it", `${activate}; ${PIP} -e .; ${CHECK}`, false, []],
    ["uv, where only the script names it", `${activate}; uv pip install ${OFFLINE} -e .; ${CHECK}`, false, []],
  ])(
    "a script's install by %s takes effect in the run and leaves the virtualenv as it was",
    (_, recipe, isOnPath, flags) => {
      const { repo, env } = project(recipe, tier);
      if (isOnPath) repo.env.PATH = `${env.root}/bin:${repo.env.PATH}`;
      const before = env.state();
      expect(repo.trial("sh check.sh", flags)).toMatchObject({ verdict: "unchanged", isolation: tier });
      expect(env.state()).toEqual(before);
    },
  );

  test("a virtualenv that the run makes for itself is left to it", () => {
    const make =
      'folder=$(mktemp -d); trap "rm -r $folder" EXIT; python3 -m venv --without-pip --system-site-packages $folder';
    const { repo } = project(`${make}; . $folder/bin/activate; uv pip install ${OFFLINE} .; ${CHECK}`, tier);
    expect(repo.trial("sh check.sh")).toMatchObject({ verdict: "unchanged", isolation: tier });
  });
});
