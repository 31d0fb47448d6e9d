import { delimiter } from "node:path";
import { quote } from "../../shell/quote.ts";
import type { RunHooks } from "../ecosystem.ts";
import { writeInterception } from "./intercept.ts";
import { uvEnvironmentOutside } from "./project-environments.ts";
import { pythonRedirectOf, writePythonRedirect } from "./redirect.ts";

export const runs: RunHooks = {
  prepare(reality, { checkouts, protection }) {
    const interception = protection && writeInterception(reality, protection);
    writePythonRedirect(reality, checkouts, interception?.python);
    return { binFolders: interception?.bin ? [interception.bin] : [], readable: [pythonRedirectOf(reality)] };
  },

  editVariables(env, reality) {
    // It would share compiled files between trees.
    delete env.PYTHONPYCACHEPREFIX;
    // uv and Poetry use the reality's `.venv`, and leave the user's environments alone.
    if (uvEnvironmentOutside(reality.seenRoot, env)) delete env.UV_PROJECT_ENVIRONMENT;
    env.POETRY_VIRTUALENVS_IN_PROJECT = "true";
    env.PYTHONPATH = [pythonRedirectOf(reality), env.PYTHONPATH].filter(Boolean).join(delimiter);
  },

  /** A command that sets its own path keeps the redirect. */
  editWord: (word, isShellLine, reality) =>
    word.replace(/(?<!\w)PYTHONPATH=/g, (start) => {
      const redirect = pythonRedirectOf(reality);
      return `${start}${isShellLine ? quote(redirect) : redirect}${delimiter}`;
    }),
};
