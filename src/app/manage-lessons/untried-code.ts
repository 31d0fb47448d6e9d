import type { Claim } from "../../core/lesson.ts";
import { changedLines, parsePatch } from "../../core/parse-patch.ts";
import { mentions } from "../../core/words.ts";
import { git, tryGit } from "../../git/run.ts";
import { diffTrees } from "../../git/trees.ts";
import { commandsOf } from "../../lesson/claim.ts";
import type { Checkout } from "../../workspace/checkout.ts";

const NO_PROSE = ["--", ".", ":!*.md", ":!*.mdc", ":!*.rst", ":!*.adoc", ":!*.gitignore"];

/** The code with which a lesson has not been seen to work here: the lines added since a control, or else all of it. */
export interface UntriedCode {
  includesCommands: boolean;
  /** The files that the control had and today's code lacks. */
  removed: string[];
  linesWith(texts: readonly string[]): Promise<string>;
  /** Those of the names that it holds. */
  named(names: readonly string[]): Promise<string[]>;
  /** Those of the names that the control's code holds. */
  namedBefore(names: readonly string[]): Promise<string[]>;
}

export async function untriedCode(
  { objectStore, snapshot }: Checkout,
  claim: Claim,
  control: string | undefined,
): Promise<UntriedCode> {
  const grep = async (tree: string | undefined, texts: readonly string[]): Promise<string> => {
    if (tree === undefined || texts.length === 0) return "";
    const args = ["grep", "-hIF", "--no-color", ...texts.flatMap((text) => ["-e", text]), tree, ...NO_PROSE];
    return (await tryGit(args, objectStore.options())).stdout.toString();
  };
  const diff =
    control && (await git(["diff-tree", "-p", "-U0", control, snapshot.tree, ...NO_PROSE], objectStore.options()));
  const lines =
    diff === undefined ? commandsOf(claim) : parsePatch(diff).flatMap((file) => changedLines(file, "added"));
  const linesWith = async (texts: readonly string[]): Promise<string> => {
    const own = lines.filter((line) => texts.some((text) => line.includes(text)));
    return [...own, control ? "" : await grep(snapshot.tree, texts)].join("\n").trim();
  };
  const among = (names: readonly string[], text: string): string[] => names.filter((name) => mentions(text, name));
  const changes = control ? (await diffTrees(objectStore, control, snapshot.tree)).files : [];
  return {
    includesCommands: control === undefined,
    removed: changes.filter((change) => !change.new).map(({ path }) => path),
    linesWith,
    named: async (names) => among(names, await linesWith(names)),
    namedBefore: async (names) => among(names, await grep(control, names)),
  };
}
