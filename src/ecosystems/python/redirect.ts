import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../../core/files.ts";
import type { Moves } from "../../core/relocate.ts";
import type { RealityPaths } from "../ecosystem.ts";

const SITE_CUSTOMIZE = `
import os
import sys


def move(path):
    real = os.path.realpath(path) if os.path.isabs(path) else path
    for old, new in MOVES:
        if real == old or real.startswith(old + "/"):
            installed = "/lib/python" in real[len(old):]
            return path if installed else new + real[len(old):]
    return path


def move_values(table):
    for name, value in list(table.items()):
        table[name] = [move(each) for each in value] if isinstance(value, list) else move(value)


sys.path[:] = [move(path) for path in sys.path if path != os.path.dirname(__file__)]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        move_values(getattr(module, "MAPPING", {}))
        move_values(getattr(module, "NAMESPACES", {}))
    elif name == "editables.redirector":
        move_values(module.RedirectingFinder._redirections)

exec(os.environ.get("DOJO_PYTHON_CODE", ""), {})

startup = os.environ.get("DOJO_PYTHON_STARTUP")
if startup:
    sys.path.insert(0, os.path.dirname(startup))
    try:
        __import__(os.path.basename(startup)[:-3])
    finally:
        del sys.path[0]

this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
`;

export function pythonRedirectOf(reality: RealityPaths): string {
  return join(reality.dir, "python");
}

/**
 * A package installed as editable in an environment outside the repository would import the checkout's code. Python
 * loads this module at start-up; it points those imports at the reality, then hands over to any module of its name.
 * The `prelude` runs first.
 */
export function writePythonRedirect(reality: RealityPaths, moves: Moves, prelude = ""): void {
  const folder = pythonRedirectOf(reality);
  remove(folder);
  mkdirSync(folder);
  writeFileSync(
    join(folder, "sitecustomize.py"),
    `# coding: utf-8\nMOVES = ${JSON.stringify(moves)}\n${prelude}${SITE_CUSTOMIZE}`,
  );
}
