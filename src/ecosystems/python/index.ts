import type { Ecosystem } from "../ecosystem.ts";
import { ENVIRONMENT_MARKS } from "./environment.ts";
import { LOCKFILES } from "./managers.ts";
import { pythonNames } from "./names.ts";
import { outsideEnvironments } from "./outside-environments.ts";
import { packages } from "./packages.ts";
import { runs } from "./runs.ts";
import { tests } from "./test-rules.ts";
import { guessCommand, usualCommand } from "./usual-command.ts";

export const python: Ecosystem = {
  name: "python",
  tests,
  usualCommand,
  guessCommand,
  toolchain: {
    tool: "python3",
    marker: packages.manifest,
    programBehind: ({ name, program }) => (name === "pytest" ? program.replace(/pytest$/, "python3") : undefined),
  },
  lockfiles: LOCKFILES,
  packages,
  findBuilds: async (facts) => (await import("./builds.ts")).findBuilds(facts),
  carried: { settings: pythonNames.pins },
  runs,
  outsideEnvironments,
  sandbox: {
    homeFolders: [
      ...[
        ".pyenv",
        ".local/pipx",
        ".cache/pypoetry/virtualenvs",
        "Library/Python",
        "Library/Caches/pypoetry/virtualenvs",
      ],
      ...["pipx", "uv/python", "uv/tools"].map((path) => `.local/share/${path}`),
      ...["pipx", "uv/python", "uv/tools", "pypoetry/venv"].map((path) => `Library/Application Support/${path}`),
    ],
    namedFolders: (env) => [env.PYENV_ROOT, env.VIRTUAL_ENV, env.CONDA_PREFIX],
    installationMarks: ENVIRONMENT_MARKS,
    secrets: () => ["/etc/pip.conf"],
    // `uv run` would build the project again for its new path, and could not fetch the build backend.
    variables: { UV_NO_SYNC: "1" },
  },
};
