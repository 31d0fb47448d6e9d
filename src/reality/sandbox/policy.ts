/** All that a sandboxed command can reach. */
export interface SandboxPolicy {
  readable: readonly string[];
  writable: readonly string[];
  /** Out of reach even under a readable folder. A deeper readable path shows through. */
  hidden: readonly string[];
  /** Readable folders that appear at another path. */
  moved: readonly { from: string; to: string }[];
  /** The reality's root, and the checkout's paths, which lead to it. */
  root: string;
  aliases: readonly string[];
}

/** One platform's way to enforce a policy. */
export interface Mechanism {
  program: string;
  /** A run gets a loopback of its own, and a folder can be shown at another path. */
  hasNamespaces: boolean;
  /** What to do, given what the program printed. Undefined where it is missing. */
  remedy(complaint: string | undefined): string;
  /** The words that go between the program and the command. */
  options(policy: SandboxPolicy, cwd: string): string[];
}
