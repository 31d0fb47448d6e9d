import { moduleNameOf } from "../core/paths.ts";
import type { Notice } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import { splitNul, tryGit } from "../git/run.ts";
import { installedCopies } from "../reality/install/installed.ts";
import { slotOptions } from "../reality/slot-tree.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import { allCalls, type TrialSpec } from "./spec.ts";

const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|out|lib|target|\.next)\/.*\.(?:[cm]?js|py|so|node|class|jar|wasm)$/;
const TEST_LIKE = [
  "*test*",
  "*spec*",
  "*.config.*",
  "*.sh",
  "Makefile",
  "package.json",
  ":!*.md",
  ":!*.snap",
  ":!*.log",
];
/** uv and Poetry are not among these: they keep a copy that is installed, whatever has become of its source. */
const COPIES_AFRESH = /^(?!uv ).*\bpip[\d.]* install\b|^[tn]ox\b/;
const MOST_FOLDERS = 20;

/** Ways in which the runs may have met the checkout's code, or a stale copy, in place of an arm's. */
export async function blindSpots(
  checkout: Checkout,
  trial: TrialSpec,
  realityPair: RealityPair,
  { carried }: UntrackedFiles,
): Promise<Notice[]> {
  const source = trial.diff.files.map(({ path }) => path).filter((path) => !trial.inputs.testFiles.includes(path));
  const reinstalls = allCalls(trial).some(({ name, args }) => COPIES_AFRESH.test([name, ...args].join(" ")));
  const copies =
    !reinstalls && source.some((path) => path.endsWith(".py"))
      ? realityPair.dependencies.new.flatMap(installedCopies)
      : [];
  const built =
    source.length > 0 && trial.settings.setup === undefined ? carried.filter((path) => BUILD_OUTPUT.test(path)) : [];
  const naming =
    realityPair.stage.isolation === "portable" ? await filesNamingCheckout(checkout, realityPair, source) : [];
  const spots: [string[], string][] = [
    [
      copies,
      `Your virtualenv holds a copy of ${listSome(copies)}, which tests may import in place of either arm's source. Install it with \`pip install -e\`.`,
    ],
    [
      built,
      `Both arms got your own build of ${listSome(built, 3)}. Stop carrying it, and build it with the \`setup\` setting.`,
    ],
    [
      naming,
      `${listSome(naming)} reaches the changed code by your checkout's absolute path, which the portable tier cannot redirect. Use a relative path.`,
    ],
  ];
  return spots.filter(([found]) => found.length > 0).map(([, message]) => ({ code: "blind-spot", message }));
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
    ["grep", "-lzIF", ...patterns, "--", ...TEST_LIKE],
    slotOptions(objectStore, realityPair.realities.new.slot),
  );
  return splitNul(found.stdout.toString());
}
