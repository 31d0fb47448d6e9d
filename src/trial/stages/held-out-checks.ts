import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { shortDigest } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import { expandHome } from "../../core/home.ts";
import { isWithin } from "../../core/paths.ts";
import type { Command } from "../../core/result.ts";
import { type TestId, testId } from "../../core/test-id.ts";
import type { Repository } from "../../git/repository.ts";
import { callsIn } from "../../shell/calls.ts";

/** Known to the rest of Dojo only by its number. Its text, its tests' names and its output go nowhere. */
export interface HeldOutCheck {
  id: TestId;
  digest: string;
  /** Absent for a folder of tests, which the trial's own command runs. */
  command?: Command;
  folder?: { path: string; files: string[] };
  /** Where it is kept. A sandbox hides that from every other run. */
  paths: string[];
}

export function heldOutChecks(entries: readonly string[], { root, commonDir }: Repository): HeldOutCheck[] {
  return entries.map((entry, at) => {
    const name = `check ${at + 1}`;
    const id = testId("held-out", "", name);
    const pathOf = (text: string): string => resolve(root, expandHome(text));
    const path = pathOf(entry);
    if (!existsSync(path)) {
      const scripts = callsIn(entry)
        .flatMap(({ args }) => args.map(pathOf))
        .filter((file) => !isWithin(file, root) && existsSync(file));
      return {
        id,
        command: entry,
        paths: scripts,
        digest: digestOf(
          entry,
          scripts.filter((file) => statSync(file).isFile()),
        ),
      };
    }
    if (isWithin(realpathSync(path), root) && !isWithin(realpathSync(path), commonDir)) {
      throw new DojoError(
        "holdout",
        `Held-out ${name} is inside the checkout, where an agent can read it.`,
        "Move it to a folder outside.",
      );
    }
    const stats = statSync(path);
    if (stats.isFile())
      return {
        id,
        paths: [path],
        command: stats.mode & 0o111 ? [path] : ["/bin/sh", path],
        digest: digestOf("", [path]),
      };
    const files = readdirSync(path, { recursive: true, encoding: "utf8" })
      .filter((file) => statSync(join(path, file)).isFile())
      .sort();
    if (files.length === 0)
      throw new DojoError(
        "holdout",
        `The folder of held-out ${name} is empty.`,
        "Put test files in it, laid out as in the repository.",
      );
    return {
      id,
      paths: [path],
      folder: { path, files },
      digest: digestOf(
        files.join("\n"),
        files.map((file) => join(path, file)),
      ),
    };
  });
}

function digestOf(text: string, files: readonly string[]): string {
  return shortDigest(Buffer.concat([Buffer.from(text), ...files.map((file) => readFileSync(file))]));
}
