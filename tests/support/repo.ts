import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { remove } from "../../src/core/files.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const DOJO = join(PROJECT, "dist/dojo.js");

const INHERITED = /^(?:PATH|LANG|TMPDIR|PYENV_ROOT|GOROOT|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+)$/;
const canMount = spawnSync(process.execPath, [DOJO, "doctor", "--json"], {
  cwd: tmpdir(),
  encoding: "utf8",
}).stdout.includes('"detail": "mounted"');

/** The tiers that this machine has. */
export const TIERS = canMount ? ["portable", "mounted"] : ["portable"];
export const hasMounts = canMount;

export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "dojo-test-")));
  onTestFinished(() => remove(folder));
  return folder;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file);
    else if (typeof content === "string" || Buffer.isBuffer(content)) {
      fs.writeFileSync(file, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
    } else fs.writeFileSync(file, `${JSON.stringify(content, null, 2)}\n`);
  }
}

/** A checkout with a home folder and a cache of its own. */
export class Repo {
  constructor(root, outside, tier = undefined) {
    this.root = root;
    /** A folder that is in no checkout. */
    this.outside = outside;
    this.tier = tier;
    this.cache = join(outside, "home/.cache/dojo");
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      HOME: join(outside, "home"),
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
      GIT_CONFIG_NOSYSTEM: "1",
      OUTSIDE: outside,
      npm_config_update_notifier: "false",
      npm_config_audit: "false",
    };
  }

  /** Another checkout on the same machine. */
  at(root) {
    return Object.assign(new Repo(root, this.outside, this.tier), { env: this.env });
  }

  write(files) {
    writeFiles(this.root, files);
    return this;
  }

  read(path) {
    return fs.readFileSync(join(this.root, path), "utf8");
  }

  sh(line) {
    return execFileSync("sh", ["-ec", line], { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(files = {}) {
    this.write(files).sh("git add -A; git commit -q --allow-empty -m change");
    return this;
  }

  dojo(args, { cwd = "", env = {}, input = "" } = {}) {
    const options = {
      cwd: join(this.root, cwd),
      env: { ...this.env, ...env },
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      timeout: 200_000,
      killSignal: "SIGKILL",
    };
    const { status, stdout, stderr } = spawnSync(process.execPath, [DOJO, ...args], options);
    return { status, stdout, stderr };
  }

  /** The parsed output, with the exit code as `status`. */
  json([name, ...args], options = {}) {
    const { status, stdout, stderr } = this.dojo([name, "--json", ...args], options);
    if (stdout === "") throw new Error(`dojo printed no JSON: ${stderr}`);
    return Object.assign(JSON.parse(stdout), { status });
  }

  /** For commands whose result has a status of its own. The exit code is `exit`. */
  ask(args, options = {}) {
    const { status, stdout, stderr } = this.dojo([...args, "--json"], options);
    if (stdout === "") throw new Error(`dojo printed no JSON: ${stderr}`);
    return Object.defineProperties(JSON.parse(stdout), { exit: { value: status }, stderr: { value: stderr } });
  }

  trialArgs(command, flags = []) {
    const tier = this.tier === "portable" ? ["--isolation", "portable"] : [];
    return [...tier, ...flags, ...(command === undefined ? [] : ["--", ...[command].flat()])];
  }

  trial(command = undefined, flags = [], options = {}) {
    return this.json(["trial", ...this.trialArgs(command, flags)], options);
  }

  /** Starts a trial in a process group of its own, as a shell would. */
  start(command, flags = []) {
    const args = [DOJO, "trial", "--json", ...this.trialArgs(command, flags)];
    const child = spawn(process.execPath, args, {
      cwd: this.root,
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    const done = new Promise((resolve) => child.on("close", (status) => resolve({ status, stdout: chunks.join("") })));
    return { child, done };
  }

  /** Every byte, mode and link of the checkout and its Git folder, less Dojo's own. */
  state() {
    const entries = {};
    const visit = (path) => {
      if (path.endsWith(".git/hardknock")) return;
      const stats = fs.lstatSync(path);
      const content = stats.isFile() ? fs.readFileSync(path) : stats.isSymbolicLink() ? fs.readlinkSync(path) : "";
      entries[path] = `${stats.mode} ${createHash("sha1").update(content).digest("hex")}`;
      if (stats.isDirectory()) for (const name of fs.readdirSync(path)) visit(join(path, name));
    };
    visit(this.root);
    return entries;
  }
}

/** A repository with `files` as its first commit, or with no commit for null. */
export function makeRepo(files, { tier = undefined, name = "project" } = {}) {
  const outside = scratchFolder();
  const repo = new Repo(join(outside, name), outside, tier);
  fs.mkdirSync(repo.root, { recursive: true });
  writeFiles(repo.env.HOME, {
    ".gitconfig": '[user]\nname = test\nemail = test@localhost\n[protocol "file"]\nallow = always\n[gc]\nauto = 0\n',
  });
  repo.sh("git init -q -b main");
  return files === null ? repo : repo.commit(files);
}

export const TEST = "sh test.sh";
export const BUGGY = { "value.txt": "bad\n", "test.sh": "grep -q good value.txt\n" };

/** A failing test, and an uncommitted fix for it. */
export function fixedRepo(files = {}, options = {}) {
  return makeRepo({ ...BUGGY, ...files }, options).write({ "value.txt": "good\n" });
}

export function noticeCodes(result) {
  return result.notices.map(({ code }) => code);
}

export function notice(result, code) {
  return result.notices.find((each) => each.code === code)?.message;
}
