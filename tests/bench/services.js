// What a service adds to each run: copying its data, starting it, and ending it.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DOJO, median, scratch, sh, timeMs, write } from "./measure.js";

const TARGET_MS = 1000;
const PAIRS = 4;

function measure(service) {
  const root = join(scratch, service ?? "none");
  mkdirSync(root);
  write(root, ".hardknock/config.toml", service ? `services = ["${service}"]\n` : "");
  sh("git init -q; git add -A; git commit -qm base; echo change >file", root);
  const trial = (repeat) => timeMs(() => sh(`"${process.execPath}" "${DOJO}" trial --repeat ${repeat} -- true`, root));
  const firstMs = trial(1);
  const eachMs = median([0, 1, 2].map(() => (trial(2 + PAIRS) - trial(2)) / (2 * PAIRS)));
  return { firstMs, eachMs };
}

const none = measure(undefined);
for (const service of process.argv.length > 2 ? process.argv.slice(2) : ["postgres", "mysql", "redis"]) {
  const { firstMs, eachMs } = measure(service);
  const addedMs = Math.round(eachMs - none.eachMs);
  console.log(
    `${service}: ${addedMs} ms a run, ${Math.round(firstMs - none.firstMs)} ms for the first trial of one pair`,
  );
  if (addedMs > TARGET_MS) process.exitCode = 1;
}
