import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText, remove } from "../../core/files.ts";
import { expandHome, userConfigFolder } from "../../core/home.ts";
import { isWithin } from "../../core/paths.ts";
import { SANDBOX_NEEDS } from "../../ecosystems/index.ts";
import type { BoundedRun } from "../../process/bounded.ts";
import { REDACTED, type Redact } from "../../process/redact.ts";
import { isSecret } from "../../process/secrets.ts";
import { which } from "../../process/which.ts";
import type { Slot } from "../slot.ts";
import { bubblewrap } from "./bubblewrap.ts";
import type { Mechanism, SandboxPolicy } from "./policy.ts";
import { NoSandbox } from "./refusal.ts";
import { makeScratchHome } from "./scratch-home.ts";
import { seatbelt } from "./seatbelt.ts";
import { toolchainFolders, withTargets } from "./toolchains.ts";

const VERIFY_TIMEOUT_MS = 30_000;
const COPY_LINE = 'read -r line < "$1" && echo "$line" > "$2"';

/** Root can read these, and they lie in folders that programs need. */
const SYSTEM_SECRETS = [
  ...["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private", "environment"].map((name) => `/etc/${name}`),
  "/Library/Keychains",
];
/** Nothing that they lead to is within reach. */
const LEADS_OUT = /^(?:SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_\w+_(?:HOME|DIR)|TMP|TEMP|(?:https?|all)_proxy)$/i;
const CACHES = SANDBOX_NEEDS.flatMap(({ caches = {} }) => Object.entries(caches));

export interface SandboxOptions {
  /** What must stay out of reach wherever it is, such as held-out checks. */
  hidden: readonly string[];
  /** The user's own additions. */
  readable: readonly string[];
  binFolders: readonly string[];
  redact: Redact;
}

/** What one run needs beside its reality. */
export type ExtraPaths = Partial<Pick<SandboxPolicy, "readable" | "writable">>;

interface SelfTest {
  command: string[];
  folder: string;
  timeoutMs: number;
  /** To be called once the reality is filled, just before the command starts. */
  prepare(): NodeJS.ProcessEnv;
}

/** Keeps a command to its reality: no other writes, no secrets, and no network but its own loopback. */
export class Sandbox {
  static async open(
    { hidden, readable, binFolders, redact }: SandboxOptions,
    mechanism = process.platform === "darwin" ? seatbelt() : bubblewrap,
  ): Promise<Sandbox> {
    const program = which(mechanism.program, "/");
    if (program === undefined)
      throw new NoSandbox(
        `There is no sandbox here: ${mechanism.program} is not installed.`,
        mechanism.remedy(undefined),
      );
    const dropped = new Set<string>();
    for (const [name, value = ""] of Object.entries(process.env)) {
      const isCredential = name !== "PATH" && name !== "HOME" && (await redact(value)).includes(REDACTED);
      if (isCredential || isSecret(name, value) || LEADS_OUT.test(name)) dropped.add(name);
    }
    const toolchains = toolchainFolders(binFolders);
    const secrets = [
      ...SANDBOX_NEEDS.flatMap((needs) => needs.secrets?.(toolchains) ?? []),
      homedir(),
      userConfigFolder(),
      ...SYSTEM_SECRETS,
    ];
    return new Sandbox(
      mechanism,
      program,
      [...toolchains, ...withTargets(readable.map(expandHome))],
      withTargets([...secrets, ...hidden]).filter((path) => path !== "/"),
      dropped,
    );
  }

  private constructor(
    private readonly mechanism: Mechanism,
    private readonly program: string,
    private readonly readable: readonly string[],
    readonly hidden: readonly string[],
    private readonly dropped: ReadonlySet<string>,
  ) {}

  /** It has a loopback of its own, and covers the checkout's path with the reality. */
  get hasNamespaces(): boolean {
    return this.mechanism.hasNamespaces;
  }

  /** Whether every run can read a folder. */
  shows(folder: string): boolean {
    const depthIn = (paths: readonly string[]): number =>
      Math.max(0, ...paths.filter((path) => isWithin(folder, path)).map((path) => path.length));
    return depthIn(this.readable) > depthIn(this.hidden);
  }

  /** A sandbox that cannot start, or cannot use the reality's files, would look like a command that fails. */
  async verify({ root }: Slot, launch: (test: SelfTest) => Promise<BoundedRun>): Promise<void> {
    const token = randomUUID();
    const [given, copy] = [`.dojo-given-${token}`, `.dojo-copy-${token}`];
    try {
      const { exitCode, output } = await launch({
        command: ["/bin/sh", "-c", COPY_LINE, "dojo", given, copy],
        folder: "",
        timeoutMs: VERIFY_TIMEOUT_MS,
        prepare() {
          writeFileSync(join(root, given), `${token}\n`);
          return {};
        },
      });
      if (exitCode === 0 && readText(join(root, copy)) === `${token}\n`) return;
      const complaint = output.trim().split("\n")[0]?.replace(/\.$/, "");
      const message = `There is no sandbox here: a command in it could not read and write a file${complaint ? ` (${complaint})` : ""}.`;
      throw new NoSandbox(message, this.mechanism.remedy(output));
    } finally {
      for (const name of [given, copy]) remove(join(root, name));
    }
  }

  environment(env: NodeJS.ProcessEnv, slot: Slot): NodeJS.ProcessEnv {
    return {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !this.dropped.has(name))),
      ...(this.hasNamespaces ? { TMPDIR: "/tmp" } : { TMPDIR: join(slot.dir, "tmp"), HOME: join(slot.dir, "home") }),
      ...Object.fromEntries(CACHES.map(([name, folder]) => [name, join(slot.dir, folder)])),
      ...Object.fromEntries(SANDBOX_NEEDS.flatMap(({ variables = {} }) => Object.entries(variables))),
    };
  }

  confine(
    argv: readonly string[],
    slot: Slot,
    cwd: string,
    own: Pick<SandboxPolicy, "moved" | "aliases"> & ExtraPaths,
  ): string[] {
    const scratch = ["tmp", ...CACHES.map(([, folder]) => folder)].map((name) => join(slot.dir, name));
    remove(join(slot.dir, "tmp"));
    for (const folder of scratch) mkdirSync(folder, { recursive: true });
    if (!this.hasNamespaces) {
      makeScratchHome(join(slot.dir, "home"), this.readable);
      scratch.push(join(slot.dir, "home"));
    }
    const opened = withTargets(own.readable ?? []);
    const policy = {
      ...own,
      root: slot.root,
      readable: [...this.readable, ...opened],
      writable: [slot.root, ...scratch, ...(own.writable ?? [])],
      hidden: this.hidden.filter((path) => !opened.includes(path)),
    };
    // The shell gives a missing program its usual exit code.
    return [this.program, ...this.mechanism.options(policy, cwd), "/bin/sh", "-c", 'exec "$@"', "dojo", ...argv];
  }
}
