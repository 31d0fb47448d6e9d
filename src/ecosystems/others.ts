import type { Project, SandboxNeeds } from "./ecosystem.ts";

// The little that Dojo knows of tools that have no ecosystem's folder: Make, Ruby, PHP, Java and version managers.

export async function makeCommand({ read }: Project): Promise<string | undefined> {
  return /^test\s*:/m.test((await read("Makefile")) ?? "") ? "make test" : undefined;
}

/** Dojo cannot install from these. */
export const OTHER_LOCKFILES = ["Gemfile.lock", "composer.lock"];

export const OTHER_DEPENDENCY = /(?:^|\/)vendor(?:\/bundle)?$/;

export const OTHER_CARRIED = [".tool-versions"];

export const otherSandboxNeeds: SandboxNeeds = {
  homeFolders: [
    ...[".asdf", ".tool-versions", ".local/share/mise"],
    ...[".rbenv", ".rvm", ".gem/ruby"],
    ...[".sdkman/candidates", ".m2/repository", "Library/Java/JavaVirtualMachines"],
  ],
  namedFolders: (env) => [env.ASDF_DATA_DIR, env.MISE_DATA_DIR, env.JAVA_HOME],
  installationMarks: ["lib/jvm.cfg"],
};
