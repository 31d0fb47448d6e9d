import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { stringify } from "smol-toml";
import { isUnsandboxed, userSettings, userSettingsPath } from "../../config/user.ts";
import { readText, realPathOf, writeAtomically } from "../../core/files.ts";
import { expandHome } from "../../core/home.ts";
import { findRepository, mainCheckoutOf } from "../../git/repository.ts";

const SETTING = /^unsandboxed\s*=\s*\[(?:"(?:[^"\\]|\\.)*"|'[^']*'|#.*|[^\]"'#])*\]/m;

/** Notes in the user's own settings whether agents' trials in this repository are sandboxed. */
export async function chooseSandbox(cwd: string, sandbox: boolean): Promise<void> {
  const repository = await findRepository(cwd);
  const root = mainCheckoutOf(repository) ?? repository.root;
  const { unsandboxed = [] } = userSettings();
  if (isUnsandboxed(root) !== sandbox) return;
  const line = stringify({
    unsandboxed: sandbox
      ? unsandboxed.filter((each) => realPathOf(resolve(expandHome(each))) !== root)
      : [...unsandboxed, root],
  }).trim();
  const path = realPathOf(userSettingsPath());
  const text = readText(path) ?? "";
  mkdirSync(dirname(path), { recursive: true });
  // Only its own lines change, so that comments stay.
  writeAtomically(path, SETTING.test(text) ? text.replace(SETTING, () => line) : `${line}\n${text}`);
}
