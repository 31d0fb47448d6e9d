import { type SimpleGit, simpleGit } from "simple-git";
import { NO_SPACE } from "../core/disk.ts";
import { DojoError, messageOf } from "../core/errors.ts";
import { detachedEnvironment } from "../git/environment.ts";
import { complaintOf, git, NO_SIDE_EFFECTS } from "../git/run.ts";
import { LESSONS_REF, type Remote, withoutCredentials } from "./remote.ts";

const CONFIG = [...NO_SIDE_EFFECTS, "fetch.writeCommitGraph=false"];
const ONLY_THIS_REF = ["--no-tags", "--no-prune", "--no-prune-tags", "--no-write-fetch-head", "--refmap="];
const LOST_A_RACE =
  /\[rejected\]|cannot lock ref|failed to update ref|failed to lock|incorrect old value|reference already exists/;

/** Another sync moved the ref first. */
export class Race extends Error {}

/** Fetches and pushes the one ref, with the user's own SSH and credential settings. */
export class Transport {
  readonly #git: SimpleGit;

  constructor(
    private readonly root: string,
    private readonly remote: Remote,
  ) {
    const env = { ...detachedEnvironment(), LANGUAGE: "en" };
    const usersKeys = Object.entries(env).flatMap(([name, key]) => (name.startsWith("GIT_CONFIG_KEY_") ? [key] : []));
    this.#git = simpleGit({
      baseDir: root,
      config: CONFIG,
      allowConfig: [...CONFIG.map((setting) => setting.replace(/=.*/, "")), ...usersKeys],
      allowEnvironment: Object.keys(env),
      completion: { onClose: true, onExit: false },
      // By default a failure counts only with words on stderr, and a push names its cause on stdout.
      errors: (_, { exitCode, stdOut, stdErr }) => (exitCode === 0 ? undefined : Buffer.concat([...stdOut, ...stdErr])),
    }).env(env);
  }

  /** The commit that holds the remote's lessons, or null if it has none yet. */
  async fetch(): Promise<string | null> {
    const { target, ref } = this.remote;
    const whole = ["--no-filter", "--no-recurse-submodules"];
    try {
      // After a silent command simple-git waits 50 ms.
      await this.#git.raw(["fetch", "--verbose", ...ONLY_THIS_REF, ...whole, target, `+${LESSONS_REF}:${ref}`]);
    } catch (error) {
      if (messageOf(error).includes("couldn't find remote ref")) return null;
      throw this.#explain(error, "fetched from");
    }
    return git(["rev-parse", "--verify", `${ref}^{commit}`], { cwd: this.root });
  }

  /** With `replacing`, the push may rewrite history, but only while the remote is still at that commit. */
  async push(commit: string, replacing?: string): Promise<void> {
    const options = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
    if (replacing) options.push(`--force-with-lease=${LESSONS_REF}:${replacing}`);
    try {
      await this.#git.raw(["push", ...options, this.remote.target, `${commit}:${LESSONS_REF}`]);
    } catch (error) {
      throw this.#explain(error, "pushed to");
    }
  }

  #explain(error: unknown, action: string): Error {
    const said = withoutCredentials(messageOf(error));
    if (NO_SPACE.test(said)) {
      const message = `Lessons could not be ${action} ${this.remote.name}: ${complaintOf({ stderr: said })}.`;
      const disk = action === "pushed to" ? "the remote's disk" : `the disk that holds ${this.root}`;
      return new DojoError("sync_failed", message, `Nothing is lost. Free some space on ${disk}, then sync again.`);
    }
    if (LOST_A_RACE.test(said)) return new Race(said);
    const refusal = /\[remote rejected\] \((.*)\)/.exec(said)?.[1];
    return new DojoError(
      "sync_failed",
      `Lessons could not be ${action} ${this.remote.name}: ${refusal ?? complaintOf({ stderr: said })}.`,
      `Nothing is lost. Check that \`git ls-remote\` reaches it and that you may push ${LESSONS_REF}, then sync again.`,
    );
  }
}
