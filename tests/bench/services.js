// The time from one run's command to the next one's. In it a service is ended, and its data is copied and started anew.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DOJO, median, scratch, sh, write } from "./measure.js";

const TARGET_MS = 1000;
const PAIRS = 4;

for (const service of process.argv.length > 2 ? process.argv.slice(2) : ["none", "postgres", "mysql", "redis"]) {
  const [root, times] = [join(scratch, service), join(scratch, `${service}.times`)];
  mkdirSync(root);
  write(root, ".hardknock/config.toml", service === "none" ? "" : `services = ["${service}"]\n`);
  sh("git init -q; git add -A; git commit -qm base; echo change >file", root);
  const startedAt = Date.now();
  sh(`"${process.execPath}" "${DOJO}" trial --repeat ${PAIRS} -- 'date +%s%3N >>${times}' 2>&1`, root);
  const [first, ...later] = readFileSync(times, "utf8").trim().split("\n").map(Number);
  const gaps = later.map((time, at) => time - (later[at - 1] ?? first));
  console.log(
    `${service}: first run after ${first - startedAt} ms, then ${median(gaps)} ms (least ${Math.min(...gaps)})`,
  );
  if (median(gaps) > TARGET_MS) process.exitCode = 1;
}
