import { moduleNameOf } from "../core/paths.ts";
import type { Notice } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import { ECOSYSTEMS, PACKAGES } from "../ecosystems/index.ts";
import { splitNul, tryGit } from "../git/run.ts";
import { slotOptions } from "../reality/slot-tree.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import { allCalls, type TrialSpec } from "./spec.ts";

/** Git's patterns for the files that may say where tests find the code. */
const MAY_LOCATE_CODE = [
  ...["*test*", "*spec*", "*.config.*", "*.sh", "Makefile"],
  ...ECOSYSTEMS.map(({ toolchain }) => toolchain.marker),
  ...[":!*.md", ":!*.snap", ":!*.log"],
];
const MOST_FOLDERS = 20;

/** Ways in which the runs may have met the checkout's code, or a stale copy, in place of an arm's. */
export async function blindSpots(checkout: Checkout, spec: TrialSpec, realityPair: RealityPair): Promise<Notice[]> {
  const source = spec.diff.files.map(({ path }) => path).filter((path) => !spec.inputs.testFiles.includes(path));
  const messages = PACKAGES.flatMap(
    ({ warnOfCopies }) => warnOfCopies?.(source, allCalls(spec), realityPair.dependencies.new) ?? [],
  );
  const naming = realityPair.isolation === "portable" ? await filesNamingCheckout(checkout, realityPair, source) : [];
  if (naming.length > 0)
    messages.push(
      `${listSome(naming)} reaches the changed code by your checkout's absolute path, which the portable tier cannot redirect. Use a relative path.`,
    );
  return messages.map((message) => ({ code: "blind-spot", message }));
}

async function filesNamingCheckout(
  { objectStore, repository }: Checkout,
  realityPair: RealityPair,
  source: string[],
): Promise<string[]> {
  const tops = [...new Set(source.map((path) => moduleNameOf(path.replace(/\/.*/, ""))))]
    .filter(Boolean)
    .slice(0, MOST_FOLDERS);
  if (tops.length === 0) return [];
  const patterns = tops.flatMap((top) =>
    ["'", '"', " ", "="].flatMap((lead) => ["-e", `${lead}${repository.root}/${top}`]),
  );
  const found = await tryGit(
    ["grep", "-lzIF", ...patterns, "--", ...MAY_LOCATE_CODE],
    slotOptions(objectStore, realityPair.realities.new.slot),
  );
  return splitNul(found.stdout.toString());
}
