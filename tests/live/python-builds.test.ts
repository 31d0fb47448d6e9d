import { expect, test } from "vitest";
import { makeRepo, notice, TIERS, writeFiles } from "../support/repo.ts";

const extension = (value) => `#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast"};
PyMODINIT_FUNC PyInit__fast(void) {
  PyObject *made = PyModule_Create(&module);
  PyModule_AddIntConstant(made, "VALUE", ${value});
  return made;
}
`;

test.each(TIERS)("%s: an extension that is built in place follows each arm's source", (tier) => {
  const repo = makeRepo(
    {
      ".gitignore": "*.so\nbuild\n__pycache__\n.pytest_cache\n",
      "setup.py":
        'from setuptools import setup, Extension\nsetup(py_modules=[], ext_modules=[Extension("_fast", ["_fast.c"])])\n',
      "_fast.c": extension(1),
      "test_fast.py": "import _fast\ndef test_value():\n    assert _fast.VALUE == 2\n",
    },
    { tier },
  );
  repo.write({ "_fast.c": extension(2) }).sh("python3 setup.py -q build_ext --inplace");
  const before = repo.state();
  const result = repo.trial("python3 -c 'import test_fast; test_fast.test_value()'");
  expect(result).toMatchObject({ verdict: "improved", isolation: tier });
  expect(notice(result, "built")).toContain("python3 setup.py build_ext");
  expect(repo.state()).toEqual(before);
});

test("a version that only pyproject.toml changes is installed into a copy of the virtualenv", () => {
  const repo = makeRepo({ ".gitignore": ".venv\n" });
  for (const version of [1, 2]) {
    const info = `dep-${version}.dist-info`;
    writeFiles(`${repo.outside}/${version}`, {
      "dep.py": `VERSION = ${version}\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: dep\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: `dep.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
    });
    repo.sh(`cd ../${version}; python3 -m zipfile -c ../dep-${version}-py3-none-any.whl *`);
  }
  Object.assign(repo.env, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: repo.outside });
  const requiring = (version) => ({ "pyproject.toml": `[project]\ndependencies = ["dep==${version}"]\n` });
  repo
    .commit(requiring(1))
    .sh("python3 -m venv --without-pip --system-site-packages .venv; .venv/bin/python -m pip install -q dep==2");
  const before = repo.write(requiring(2)).state();
  const result = repo.trial(".venv/bin/python -c 'import dep; assert dep.VERSION == 2'");
  expect([result.verdict, notice(result, "own-install")]).toEqual(["improved", expect.stringContaining("baseline")]);
  expect(repo.state()).toEqual(before);
});
