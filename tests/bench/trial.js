// Times a whole `dojo trial` against doing the same by hand, and measures Dojo's memory under a flood of output.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { DOJO, env, median, scratch, sh, timeMs, write } from "./measure.js";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [200, 30_000];
const WARM_ROUNDS = 7;
const COLD_ROUNDS = 3;
const TIERS = { mounted: "auto", portable: "portable" };

const BY_HAND = `
  candidate=$(git stash create)
  git worktree add -q --detach ../old HEAD; git worktree add -q --detach ../new "$candidate"
  cp -a node_modules ../old/; cp -a node_modules ../new/
  (cd ../old && true); (cd ../new && true)
  git worktree remove --force ../old; git worktree remove --force ../new`;

function makeRepository(files) {
  const root = join(scratch, `repo-${files}`);
  const text = (bytes) => `// ${randomBytes(bytes / 2).toString("hex")}\n`;
  for (let n = 0; n < files - 2; n++) write(root, `src/a${n % 40}/b${Math.floor(n / 800)}/f${n}.js`, text(2000));
  for (let n = 0; n < 10_000; n++) write(root, `node_modules/p${n % 400}/lib${n % 3}/f${n}.js`, text(12_000));
  write(root, "package.json", "{}\n");
  write(root, ".gitignore", "node_modules\n");
  sh("git init -q -b main; git add -A; git -c gc.auto=0 commit -qm first; git gc -q; sleep 1; git status -s", root);
  return root;
}

function trial(root, tier, cache, command = "true", nodeFlags = []) {
  const args = [...nodeFlags, DOJO, "trial", "--json", "--isolation", TIERS[tier], "--", command];
  const result = JSON.parse(
    execFileSync(process.execPath, args, { cwd: root, env: { ...env, XDG_CACHE_HOME: cache } }),
  );
  if (result.verdict !== "unchanged" || result.isolation !== tier)
    throw new Error(`Unexpected: ${JSON.stringify(result)}`);
}

function measure(root, tiers) {
  const times = {};
  const time = (name, work) => {
    write(root, "src/a0/b0/f0.js", `// ${Math.random()}\n`);
    // One contender's unwritten pages must not be flushed on the next one's time.
    sh("sync", root);
    times[name] = [...(times[name] ?? []), timeMs(work)];
  };
  const cacheOf = (tier) => `${root}-cache-${tier}`;
  for (let round = 0; round < COLD_ROUNDS + WARM_ROUNDS; round++) {
    // The last cold trial deleted the store, and with it the trees that the other tier's realities held.
    if (round === COLD_ROUNDS) for (const tier of [...tiers, ...tiers]) trial(root, tier, cacheOf(tier));
    time("by hand", () => sh(BY_HAND, root));
    for (const tier of tiers) {
      if (round < COLD_ROUNDS) sh(`rm -rf "${cacheOf(tier)}" .git/hardknock`, root);
      // On the second trial Git reads once more the files that it wrote in the same second as its index.
      const states = round < COLD_ROUNDS ? ["cold", "second"] : ["warm"];
      for (const state of states) time(`${tier} ${state}`, () => trial(root, tier, cacheOf(tier)));
    }
  }
  return times;
}

function peakMegabytes(root) {
  const report = join(scratch, "peak");
  write(
    scratch,
    "peak.cjs",
    `process.on("exit", () => fs.writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))); const fs = require("fs");`,
  );
  const flood = "yes 'a line of output from a very talkative test suite' | head -c 1000000000";
  trial(root, "portable", `${root}-cache-portable`, flood, ["--require", join(scratch, "peak.cjs")]);
  return Number(readFileSync(report, "utf8")) / 1024;
}

console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}, ${sh("git version", scratch).trim()}`,
);
for (const files of SIZES) {
  const root = makeRepository(files);
  const { checks } = JSON.parse(sh(`"${process.execPath}" "${DOJO}" doctor --json`, root));
  const mounts = checks.some(({ detail }) => detail === "mounted");
  const times = measure(root, mounts ? ["mounted", "portable"] : ["portable"]);
  console.log(`\n${files} tracked files`);
  for (const [name, samples] of Object.entries(times)) {
    const range = `${Math.round(Math.min(...samples))}-${Math.round(Math.max(...samples))}`;
    const ratio = median(times["by hand"]) / median(samples);
    console.log(`  ${name.padEnd(15)} ${median(samples).toFixed(0).padStart(6)} ms  (${range})  ${ratio.toFixed(1)}x`);
  }
  console.log(`  peak memory with 1 GB of output: ${peakMegabytes(root).toFixed(0)} MB`);
}
