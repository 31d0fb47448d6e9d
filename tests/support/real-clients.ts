import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, writeFiles } from "./repo.ts";

/** Any port is free in a new network namespace. */
const PORT = 8123;
const MODEL = `http://127.0.0.1:${PORT}`;
const PROGRAMS = join(PROJECT, "tests/live/clients/node_modules/.bin");
const DRIVER = `
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { startModel } from "./model.mjs";
const [steps, report, program, ...args] = process.argv.slice(2);
const { requests } = await startModel(JSON.parse(steps), ${PORT});
spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] }).on("exit", (status) => {
  writeFileSync(report, JSON.stringify(requests));
  process.exit(status ?? 1);
});`;

/** The user's own settings that point a client at the model and trust the project, and a headless run of it. */
export const REAL_CLIENTS = {
  codex: {
    home: (root) => ({
      ".codex/config.toml": `model = "mock"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${MODEL}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n[projects."${root}"]\ntrust_level = "trusted"\n`,
    }),
    env: { MOCK_KEY: "dummy" },
    argv: ["codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "--json", "go"],
  },
  gemini: {
    home: () => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      },
    }),
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    argv: ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go"],
  },
};

/** Runs a command with a client's settings, where only the scripted model can be reached. Gives the model's requests. */
export function runWithModel(repo, client, steps, argv = REAL_CLIENTS[client].argv) {
  const { home, env } = REAL_CLIENTS[client];
  const [driver, report, temp] = ["driver.mjs", "requests.json", "tmp"].map((name) => join(repo.outside, name));
  writeFiles(repo.env.HOME, home(repo.root));
  writeFiles(repo.outside, { "driver.mjs": DRIVER });
  copyFileSync(join(PROJECT, "tests/support/model-mocks.ts"), join(repo.outside, "model.mjs"));
  mkdirSync(temp, { recursive: true });
  const walls = ["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
  const { status, stdout, stderr } = spawnSync(
    "bwrap",
    [...walls, process.execPath, driver, JSON.stringify(steps), report, ...argv],
    {
      cwd: repo.root,
      env: { PATH: `${PROGRAMS}:${repo.env.PATH}`, HOME: repo.env.HOME, TMPDIR: temp, ...env },
      encoding: "utf8",
      timeout: 200_000,
    },
  );
  if (status !== 0) throw new Error(`${argv[0]} exited ${status}: ${stderr}\n${stdout}`);
  return { requests: JSON.parse(readFileSync(report, "utf8")), stdout, stderr };
}
