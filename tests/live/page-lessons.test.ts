import { expect, test } from "vitest";
import { serve } from "../support/bridge.ts";
import { button, card, shows, useBrowser } from "../support/browser.ts";
import { addLesson, CLAIM, LOCK_ERROR, MIGRATION, plant, storeOf, team } from "../support/lessons.ts";
import { makeRepo } from "../support/repo.ts";

const open = useBrowser();
const statusOf = (repo, id) => repo.ask(["lesson", "show", id]).status;

test("a lesson shows why it is believed, its firings and its drift, and is verified again", async () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo, { sandbox: true });
  const { url, call } = await serve(repo, { TZ: "Asia/Tokyo" });
  const page = await open(`${url}#/lessons/${id}`);
  const statusReason = card(page, "Why it is believed");
  await shows(statusReason, /Prefer passed 6 of 6 runs, avoid failed 6 of 6.*confidence 0\.96/);
  await shows(statusReason, LOCK_ERROR);
  const marks = (name, outcome) => statusReason.getByRole("row", { name }).getByRole("img", { name: outcome }).count();
  expect([await marks("avoid", "fail"), await marks("nothing", "fail"), await marks("prefer", "pass")]).toEqual([
    6, 6, 6,
  ]);
  await shows(card(page, "History"), /proven[\s\S]*candidate\s+proposed/);
  await shows(card(page, "Reflex"), /armed[\s\S]*never fired/);

  const hook = { session_id: "one", cwd: repo.root, hook_event_name: "PreToolUse", tool_name: "Bash" };
  for (const command of [CLAIM.avoid, CLAIM.prefer]) await call("/hooks/claude", { ...hook, tool_input: { command } });
  await shows(card(page, "Reflex"), /deny to claude\s+sh migrate.sh\s+What it ran next\s+sh migrate.sh --online/);

  repo.commit({ "migrate.sh": `${MIGRATION["migrate.sh"]}# edited\n` });
  await page.reload();
  await shows(card(page, "Drift"), "migrate.sh changed");
  expect((await call("/api/overview")).json.lessons).toEqual({ stale: 1 });
  await button(page, "Verify").click();
  await button(page.getByRole("dialog"), "Verify").click();
  await shows(page.getByRole("article"), /finished[\s\S]*proven: prefer passed/);
  await shows(card(page, "Drift"), /None:[\s\S]*first trial\s+latest trial\s+variables: TZ\s+unset\s+[0-9a-f]+/);

  await shows(statusReason, `trial ${repo.ask(["lesson", "show", id]).trials.at(-1).slice(0, 8)}`);
  await statusReason.getByRole("link").click();
  await shows(card(page, "Outcomes"), /avoid\s+fail (\d+)\/\1\s+doing nothing\s+fail \1\/\1\s+prefer\s+pass \1\/\1/);
});

test("an agent's prose is marked as read", async () => {
  const repo = makeRepo({ ...MIGRATION, ".hardknock/config.toml": `checks = ["${CLAIM.check}"]` });
  const { id } = addLesson(repo, { sandbox: true }, { env: { DOJO_AGENT: "claude" } });
  const page = await open(`${(await serve(repo)).url}#/lessons/${id}`);
  await button(page, "Mark as read").click();
  await button(page.getByRole("dialog"), "Mark as read").click();
  await shows(card(page, "History"), "its prose was reviewed");
  expect([await button(page, "Mark as read").count(), repo.ask(["lesson", "show", id]).reviewed]).toEqual([0, true]);

  repo.ask(["lesson", "purge", id, "--yes"]);
  await shows(card(page, "Why it was withdrawn"), /Purged by [^\n]*$/);
  expect([await button(page, "Promote").count(), await card(page, "Claim").count()]).toEqual([0, 0]);
});

test("an import shows its commands before it is verified", async () => {
  const [author, mate] = team(2).clones;
  const id = plant(storeOf(author));
  for (const clone of [author, mate]) clone.ask(["sync", "--push"]);
  const page = await open(`${(await serve(mate)).url}#/lessons/${id}`);
  await shows(card(page, "History"), "from origin, unsigned or not trusted");
  await shows(card(page, "Trials"), /run elsewhere[\s\S]*prefer passed 6 of 6/);

  await button(page, "Verify").click();
  const dialog = page.getByRole("dialog", { name: "Run these commands in the sandbox?" });
  await shows(dialog, "came from another machine");
  expect(await dialog.locator(".command").allInnerTexts()).toEqual(Object.values(CLAIM));
  expect(mate.ask(["jobs"])).toHaveLength(0);
  await button(dialog, "Verify").click();
  await shows(card(page, "Why it is believed"), "Prefer passed 6 of 6");
  expect(statusOf(mate, id)).toBe("proven");
});

test("with the keyboard alone, lessons are searched, paged, promoted and retired", async () => {
  const repo = makeRepo(MIGRATION);
  const store = storeOf(repo);
  const id = plant(store, { insight: "Warm the cache first" }, { outcome: "unproven", confidence: null });
  store.transaction(() => {
    for (let n = 0; n < 60; n++) plant(store, { insight: `Filler ${n}` });
  })();
  const page = await open((await serve(repo)).url);
  const [rows, focused] = [page.getByRole("list", { name: "Lessons" }), page.locator(":focus")];
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await shows(page.locator(".heading"), "1 candidate · 60 proven");
  await shows(rows, "Filler 10");
  await press("j", "j", "j", "k");
  await shows(focused, "Filler 58");
  await press(...Array(48).fill("j"), "Tab", "Enter");
  await shows(rows, /^proven\s+Filler 9\s[\s\S]*Warm the cache/);

  await press("/");
  await page.keyboard.type("just warm");
  await shows(rows, /^candidate\s+Warm the cache first/);
  await press("ArrowDown", "Enter");
  await shows(page.locator("h1"), "Warm the cache first");
  await press("Tab", "Tab", "Tab", "Enter");
  await shows(page.getByRole("dialog"), "Promote it on your own word?");
  await press("Escape");
  await shows(focused, /^Promote$/);
  expect(statusOf(repo, id)).toBe("candidate");
  await press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("seen it twice\n");
  await shows(card(page, "Why it is believed"), /Promoted by test: seen it twice\s+It stands on a person's word/);

  await press("u");
  await shows(focused, /^proven\s+Warm the cache first/);
  expect(await page.getByRole("searchbox").inputValue()).toBe("just warm");
  await press("Enter");
  await shows(page.locator("h1"), "Warm the cache first");
  await press("Tab", "Tab", "Tab", "Enter");
  await shows(page.getByRole("dialog"), "Retire it, here and for everyone who syncs?");
  await press("Enter");
  await shows(card(page, "Why it was withdrawn"), "Retired by test");
  expect(statusOf(repo, id)).toBe("retired");

  await press("2");
  await shows(page.locator("h1"), "Trials");
  await press("?");
  await shows(page.getByRole("dialog"), "Next and previous row");
});

test("a filter narrows the list, a refusal shows its hint, and the theme follows the system until switched", async () => {
  const repo = makeRepo(MIGRATION);
  const store = storeOf(repo);
  plant(store, { insight: "A guess" }, { outcome: "unproven", confidence: null });
  plant(store);
  const { url } = await serve(repo, { DOJO_AGENT: "claude" });
  const page = await open(url, { colorScheme: "dark", expected: /status of 403/ });
  await page.getByRole("link", { name: "refuted", exact: true }).click();
  await shows(page.locator("main"), "No lesson is refuted");
  await page.getByRole("link", { name: "candidate", exact: true }).click();
  await shows(page.getByRole("list", { name: "Lessons" }), /^candidate\s+A guess\s+evidence\s+\w+$/);
  await page.getByRole("link", { name: /A guess/ }).click();
  await button(page, "Promote").click();
  await button(page.getByRole("dialog"), "Promote").click();
  await shows(page.getByRole("alert"), "Only a person may promote a lesson. Ask the user to run this");
  await button(page, "Cancel").click();

  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  expect(await isDark()).toBe(true);
  await page.keyboard.press("t");
  await page.reload();
  expect(await isDark()).toBe(false);
});
