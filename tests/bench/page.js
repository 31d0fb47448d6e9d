// Times the review page at scale: from the start of a navigation until the lesson list is drawn, and a search.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { launchChromium } from "../support/chromium.js";
import { DOJO, env, importSource, median, scratch, sh, write } from "./measure.js";

const LESSONS = Number(process.argv[2] ?? 10_000);
const VISITS = 11;
const { record, encodeRecord, openStore, recordsOf } = await importSource(
  "lesson/record-index",
  "lesson/encode-record",
  "store/open",
  "store/records",
);

const root = join(scratch, "project");
write(root, "m.sh", '[ "$1" ] && touch done\n');
sh("git init -q; git add .; git commit -qm one", root);
const add = `lesson add Real --avoid "sh m.sh" --prefer "sh m.sh x" --check "test -f done" --no-sandbox --json`;
const real = JSON.parse(sh(`"${process.execPath}" "${DOJO}" ${add}`, root));
const store = openStore(join(root, ".git/hardknock/store.db"));
const [claim, ...events] = ["claim", "proposal", "evidence"].map(
  (kind) => recordsOf(store, real.id).find(({ body }) => body.kind === kind).body,
);
const lessonRecords = (_, n) => {
  const body = { ...claim, insight: `Build module${n} alone, since it holds a lock`, scope: [`pkg${n % 100}/**`] };
  const lesson = encodeRecord(body).id;
  return [body, ...events.map((event) => ({ ...event, lesson }))];
};
record(store, Array.from({ length: LESSONS }, lessonRecords).flat());
store.close();

/** Runs in the page. Resolves, with the time since the navigation began, once a frame has drawn the text. */
function watchFor(text) {
  globalThis.drawn = new Promise((resolve) => {
    const look = () => {
      if (document.querySelector("main")?.textContent.includes(text)) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
}

const server = spawn(process.execPath, [DOJO, "serve", "--json", "--port", "0"], { cwd: root, env });
process.on("exit", () => server.kill());
const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
const browser = await launchChromium();
console.log(`${LESSONS} lessons, each visit in a new tab with nothing cached`);
for (const [name, route, text] of [
  ["the list", "lessons", `module${LESSONS - 1} `],
  ["a search for one", "lessons?q=module77", "module77 "],
  ["a search that matches all", "lessons?q=lock", "Build module"],
  ["a filter that reads all (stale)", "lessons?status=stale", "No lesson is stale"],
]) {
  const times = [];
  for (let n = 0; n < VISITS; n++) {
    const page = await browser.newPage();
    await page.addInitScript(watchFor, text);
    await page.goto(`${url}#/${route}`);
    times.push(await page.evaluate(() => globalThis.drawn));
    await page.close();
  }
  const [usual, first, worst] = [median(times), times[0], Math.max(...times)].map(Math.round);
  console.log(`${name.padEnd(36)}median ${usual} ms, first ${first} ms, worst ${worst} ms`);
}
await browser.close();
server.kill();
