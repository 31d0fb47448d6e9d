import { expect, test } from "vitest";
import { runBounded } from "../../src/process/bounded.ts";

const run = (line, timeoutMs = 60_000) => runBounded(["sh", "-c", line], { cwd: "/", env: process.env, timeoutMs });

test("both streams arrive in order, with the exit code", async () => {
  expect(await run("echo 1; echo 2 >&2; echo 3; exit 7")).toMatchObject({
    exitCode: 7,
    timedOut: false,
    output: "1\n2\n3\n",
  });
});

test("a flood keeps whole lines from its start and its end", async () => {
  const { output } = await run("echo first; yes 0123456789 | head -n 2000000; echo last");
  expect(output.length).toBeLessThan(257 * 1024);
  expect(new Set(output.replace(/\d+ bytes/, "N bytes").split("\n"))).toEqual(
    new Set(["first", "0123456789", "[dojo: N bytes of output left out]", "last", ""]),
  );
});

test("a timeout keeps the output so far, even from a command that ignores SIGTERM", async () => {
  expect(await run("trap '' TERM; echo started; sleep 300", 500)).toMatchObject({
    exitCode: null,
    timedOut: true,
    output: "started\n",
  });
});

test("a command that signals its own process group still reports its result", async () => {
  expect(await run("trap '' TERM; kill 0; echo alive")).toMatchObject({ exitCode: 0, output: "alive\n" });
  expect(await run("kill -9 0")).toMatchObject({ exitCode: null, timedOut: false });
});
