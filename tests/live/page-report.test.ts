import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { serve } from "../support/bridge.ts";
import { button, card, shows, useBrowser } from "../support/browser.ts";
import { BUGGY, makeRepo, TEST } from "../support/repo.ts";

const open = useBrowser();

const markup = (place) => `</script><!--<script><img src=x onerror="document.title=1"><b>${place}</b>`;
const REVERSING = "\u202e";

function report(repo, ...id) {
  const { file, subject } = repo.ask(["report", ...id, "--output", join(repo.outside, "report.html")]);
  return { subject, url: pathToFileURL(file).href, html: readFileSync(file, "utf8") };
}

test("markup in a lesson, test name, diff or log is text, on the page and in a report that stands alone", async () => {
  const repo = makeRepo({
    "value.txt": "bad\n",
    "name.txt": markup("name"),
    "log.txt": `${markup("log")}${REVERSING}\n`,
  });
  const script = `cat log.txt; echo "in ${repo.root}/db and $HOME/notes"; echo TAP version 13; echo 1..1
    grep -q good value.txt || { echo "not ok 1 - $(cat name.txt)"; exit 1; }; echo "ok 1 - $(cat name.txt)"`;
  repo.commit({ "test.sh": script }).write({ "value.txt": `good ${markup("diff")}${REVERSING}\x07\n` });
  const { lesson } = repo.trial(TEST, ["--lesson", markup("lesson")]);
  const bridge = await serve(repo);
  const { url, html, subject } = report(repo, lesson.id.slice(0, 12));
  expect(subject).toBe(`lessons/${lesson.id}`);
  for (const secret of [bridge.token, repo.outside]) expect(html).not.toContain(secret);
  expect(html).toContain("in ./db and ~/notes");

  for (const [address, buttons] of [
    [`${bridge.url}#/${subject}`, 1],
    [url, 0],
  ]) {
    const page = await open(address);
    await shows(page.locator("h1"), markup("lesson"));
    await shows(card(page, "Claim"), markup("name"));
    await shows(card(page, "Proven diff"), `${markup("diff")}\uFFFD\uFFFD`);
    expect(await button(page, "Retire").count()).toBe(buttons);
    expect(await page.locator("img, b").count()).toBe(0);
    await card(page, "Why it is believed").getByRole("link").click();
    await shows(page.getByRole("list", { name: "fixed" }), markup("name"));
    await shows(card(page, "Runs and logs"), `${markup("log")}\uFFFD`);
    await shows(card(page, "Diff"), markup("diff"));
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await page.locator("body").innerText()).not.toContain(REVERSING);
  }
});

test("the page's policy refuses markup, and no other site may frame it", async () => {
  const { url } = await serve(makeRepo(BUGGY));
  expect((await fetch(url)).headers.get("content-security-policy")).toBe("frame-ancestors 'none'");
  const page = await open(url, { expected: /TrustedHTML/ });
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>a</b>"))).rejects.toThrow(
    /TrustedHTML/,
  );
});

test("a report is of the latest solve or of a named trial, and replaces only an earlier report", async () => {
  const repo = makeRepo(BUGGY);
  const refusal = (...args) => repo.ask(["report", ...args]).error;
  expect(refusal("--output", "a.html").message).toBe("This repository has no trial yet.");
  const solve = repo.json(["solve", "Mend it", "--no-sandbox", "--agent", "echo good > value.txt", "--", TEST]);
  const page = await open(report(repo).url);
  await shows(card(page, "Trace"), "judged");
  await card(page, "Winning trial").getByRole("link").click();
  await shows(card(page, "Evidence"), "It takes 20 to confirm");
  await page.getByRole("link", { name: /Start of the report/ }).click();
  await shows(page.locator("h1"), "Mend it");

  const trial = report(repo, solve.trial.id.slice(0, 8));
  expect(trial.subject).toBe(`trials/${solve.trial.id}`);
  await shows((await open(trial.url)).locator(".heading"), "improved");

  repo.sh('ln -s "$OUTSIDE/report.html" link.html');
  const before = readdirSync(repo.root);
  for (const path of ["value.txt", "link.html", "."]) expect(refusal("--output", path).code).toBe("would_overwrite");
  expect(refusal("--output", "absent/a.html").message).toBe("There is no folder absent.");
  expect(refusal("ffffffff", "--output", "a.html").message).toMatch(/^No one trial, solve or lesson/);
  expect(refusal().hint).toContain("--output FILE");
  expect([readdirSync(repo.root), repo.read("value.txt")]).toEqual([before, "bad\n"]);
});
