import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readText } from "../../src/core/files.ts";
import { accepts } from "../../src/services/network.ts";
import { API, chaosFlags, client, drafts, ONE_PAIR, ownFixture, runsOf, withTool } from "../chaos/programs.ts";
import { uniqueSleep } from "../support/processes.ts";
import { TIERS, writeFiles } from "../support/repo.ts";

/** The living processes that were started for this repository, by a variable that only they inherit. */
function processesOf(repo) {
  const holdsMark = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(`OUTSIDE=${repo.outside}\0`);
    } catch {
      return false;
    }
  };
  const rows = execFileSync("ps", ["-axww", "-o", "pid=,command="], { encoding: "utf8" }).trim().split("\n");
  return rows.filter((row) => holdsMark(Number.parseInt(row, 10)));
}

describe.each(TIERS)("in the %s tier", (tier) => {
  const FILES = { ".gitignore": "node_modules", gone: "1", cut: "1234", locked: "1", "folder/inner": "1" };
  const DEPENDENCY = { "node_modules/dep/gone": "1", "node_modules/dep/cut": "1234", "node_modules/dep/locked": "1" };

  test("file faults spoil one run, and neither the next nor the checkout", () => {
    const repo = drafts("a", "1", "2", FILES, { tier }).write(DEPENDENCY);
    const before = repo.state();
    const faults = ["", "node_modules/dep/"].flatMap((at) => [
      `missing-file:path=${at}gone`,
      `truncated-file:path=${at}cut`,
      `read-only-file:path=${at}locked`,
    ]);
    const look =
      "for at in . node_modules/dep; do cat $at/gone $at/cut; stat -c %A $at/locked; done 2>/dev/null; stat -c %A folder/inner";
    const logsOf = ({ id }) => repo.json(["show", id, "--logs"]).runs.map(({ log }) => log);
    const spoilt = repo.trial(look, chaosFlags(...faults, "read-only-file:path=folder"));
    expect(logsOf(spoilt)).toEqual(Array(2).fill("12-r--r--r--\n12-r--r--r--\n-r--r--r--\n"));
    expect(logsOf(repo.trial(`${look};`))).toEqual(Array(2).fill("11234-rw-r--r--\n11234-rw-r--r--\n-rw-r--r--\n"));
    expect(repo.state()).toEqual(before);
  });

  test("a tool fault reaches a package's own program, counts each call once, and is gone afterwards", () => {
    const repo = drafts("a", "1", "2", FILES, { tier }).write({ "node_modules/dep/cli": "#!/bin/sh\necho real\n" });
    repo.sh("mkdir node_modules/.bin; ln -s ../dep/cli node_modules/.bin/dep");
    const before = repo.state();
    const calls =
      'for path in "$PWD/node_modules/.bin:$PATH" "$PATH:$PWD/node_modules/.bin"; do for n in 1 2; do PATH=$path dep 2>/dev/null || echo failed; done; done';
    const outputUnder = (...faults) =>
      runsOf(repo, repo.trial(calls, chaosFlags(...faults)).id)[0]
        .log.trim()
        .split("\n");
    expect(outputUnder("flaky-tool:name=dep,first=1", "flaky-tool:name=dep,after=3")).toEqual([
      "failed",
      "real",
      "real",
      "failed",
    ]);
    expect(outputUnder("missing-tool:name=dep")).toEqual(Array(4).fill("failed"));
    expect(outputUnder("time-zone")).toEqual(Array(4).fill("real"));
    expect(repo.state()).toEqual(before);
  });

  test("a file fault follows no link out of the reality", () => {
    const repo = drafts("a", "1", "2", FILES, { tier });
    writeFiles(repo.outside, { "kept/file": "1234" });
    repo.sh(
      'ln -s "$OUTSIDE/kept/file" link; ln -s "$OUTSIDE/kept" linked; ln -s ../link folder/link; ln -s "$PWD/cut" own; git add link linked folder own; git commit -qm links',
    );
    const states = () => [repo.state(), repo.at(join(repo.outside, "kept")).state()];
    const before = states();
    for (const fault of ["truncated-file:path=link", "read-only-file:path=linked", "missing-file:path=linked/file"])
      expect(repo.trial("true", chaosFlags(fault)).error.message).toContain("leads out of the reality");
    const within = chaosFlags("missing-file:path=link", "read-only-file:path=folder", "truncated-file:path=own");
    expect(repo.trial("true", within).verdict).toBe("unchanged");
    expect(states()).toEqual(before);
  });

  test("no service, proxy, hung tool or busy process survives kill -9", async () => {
    const { line } = uniqueSleep();
    const daemon = `[[service]]\nname = "daemon"\nstart = "setsid ${line} &"\nready_command = "true"`;
    const repo = withTool(drafts("a", "1", "2", { ...API, ...ownFixture("daemon", daemon) }, { tier }));
    const faults = [
      "api",
      "daemon",
      "tcp-reset:env=API_URL",
      "cpu-contention:workers=1",
      "hanging-tool:name=fetch-data",
    ];
    const command = `case $API_URL in *:$API_PORT) exit;; esac; echo $API_PORT \${API_URL##*:} >"$OUTSIDE/ports"; fetch-data`;
    const { child, done } = repo.start(command, chaosFlags(...faults));
    try {
      await expect.poll(() => processesOf(repo).join("\n"), { timeout: 60_000 }).toMatch(/sleep 3600/);
      for (const part of ["node api.js", line, "while kill -0", "fault-injector.cjs"])
        expect(processesOf(repo).join("\n")).toContain(part);
      const ports = readFileSync(join(repo.outside, "ports"), "utf8").split(" ").map(Number);
      expect(await Promise.all(ports.map(accepts))).toEqual([true, true]);
    } finally {
      child.kill("SIGKILL");
    }
    await done;
    await expect.poll(() => processesOf(repo), { timeout: 10_000 }).toEqual([]);
  });

  test("services, proxies and faults work in the sandbox, where a hang is counted too", () => {
    const repo = drafts("run.js", client(), client({ tries: 2, patienceMs: 500 }), { ...API, locked: "1" }, { tier });
    const faults = chaosFlags("api", "tcp-black-hole:env=API_URL,timeout=2500ms", "read-only-file:path=locked");
    expect(repo.trial("node run.js", [...faults, "--sandbox", ...ONE_PAIR])).toMatchObject({
      sandbox: true,
      isolation: tier,
      grid: { "old/old": { timedOut: 1 }, "new/new": { passed: 1 } },
      storm: { control: { verdict: "unchanged" }, faults: Array(2).fill({ fired: { old: 1, new: 1 } }) },
    });
  });
});

describe("a shifted clock", () => {
  const SHOW_MEMORY = 'date >/dev/null; echo "$FAKETIME_SHARED" >>"$OUTSIDE/shared"';
  const sharedMemoryOf = (repo) => {
    const names = readText(join(repo.outside, "shared"))?.match(/[\w-]+/g) ?? [];
    return readdirSync("/dev/shm").filter((entry) => names.includes(entry.replace(/^sem\./, "")));
  };

  test("lets Python sleep and leaves no shared memory behind", () => {
    const repo = drafts("a", "1", "2", {
      "sleep.py": "import time\nstart = time.monotonic()\ntime.sleep(0.05)\nassert time.monotonic() - start >= 0.05\n",
    });
    const command = `${SHOW_MEMORY}; python3 sleep.py`;
    expect(repo.trial(command, chaosFlags("clock-offset")).verdict).toBe("unchanged");
    expect(sharedMemoryOf(repo)).toEqual([]);
  });

  test("leaves none after kill -9 either", async () => {
    const repo = drafts("a", "1", "2");
    const { child, done } = repo.start(
      `[ -n "$FAKETIME" ] || exit 0; ${SHOW_MEMORY}; sleep 99`,
      chaosFlags("clock-offset"),
    );
    try {
      await expect.poll(() => readText(join(repo.outside, "shared")), { timeout: 60_000 }).toBeTruthy();
    } finally {
      child.kill("SIGKILL");
    }
    await done;
    await expect.poll(() => sharedMemoryOf(repo), { timeout: 10_000 }).toEqual([]);
  });
});
