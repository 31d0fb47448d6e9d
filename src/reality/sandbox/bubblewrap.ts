import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isWithin } from "../../core/paths.ts";
import type { Mechanism, SandboxPolicy } from "./policy.ts";

const NAMESPACES = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"];

const APPARMOR_PROFILE = [
  "sudo apt install apparmor-profiles",
  "sudo install -m 0644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/",
  "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
].join(" && ");
const DOCKER_OPTIONS = ["seccomp", "apparmor", "systempaths"].map((name) => `--security-opt ${name}=unconfined`);

interface Mount {
  path: string;
  words: string[];
  shows: boolean;
}

/** The root starts empty. Merely read-only, the user's files could be read, and their daemons' sockets reached. */
export const bubblewrap: Mechanism = {
  program: "bwrap",
  hasNamespaces: true,
  remedy,
  options: (policy, cwd) => [
    ...NAMESPACES,
    ...["--proc", "/proc", "--dev", "/dev"],
    ...mountsOf(policy).flatMap(({ words }) => words),
    ...["--remount-ro", "/", "--chdir", cwd, "--"],
  ],
};

function remedy(complaint: string | undefined): string {
  if (complaint === undefined) return "Install the bubblewrap package.";
  // AppArmor lets the namespace be made, and refuses the first use of it.
  if (/RTM_NEW(?:ADDR|LINK)|[ug]id map|setgroups/.test(complaint))
    return `AppArmor restricts user namespaces, as on Ubuntu 24.04. Allow them for bubblewrap: \`${APPARMOR_PROFILE}\`. In a container, the host needs \`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\` instead.`;
  if (/new namespace|make \/ slave|mount (?:proc|tmpfs)|pivot_root/.test(complaint))
    return `Docker refuses this by default: start the container with \`${DOCKER_OPTIONS.join(" ")}\`, which loosens its own isolation. Outside a container, allow user namespaces with the sysctl settings user.max_user_namespaces and kernel.unprivileged_userns_clone.`;
  return "Check that `bwrap` on PATH is a working bubblewrap, and that no security policy or outer sandbox keeps it from Dojo's cache folder.";
}

function mountsOf({ readable, writable, hidden, moved, root, aliases }: SandboxPolicy): Mount[] {
  const bind = (kind: string, from: string, path: string): Mount => ({ path, words: [kind, from, path], shows: true });
  const blank = (path: string): Mount => ({
    path,
    words: statSync(path, { throwIfNoEntry: false })?.isFile() ? ["--ro-bind", "/dev/null", path] : ["--tmpfs", path],
    shows: false,
  });
  const reads = readable.map((path) => bind("--ro-bind", path, path));
  const masks = hidden.map(blank);
  const always = [
    ...["/tmp", "/var/tmp", homedir()].filter((path) => path !== "/").map(blank),
    ...moved.map(({ from, to }) => bind("--ro-bind", from, to)),
    ...writable.map((path) => bind("--bind", path, path)),
    ...aliases.map((path) => bind("--bind", root, path)),
  ];
  const made: Mount[] = [];
  for (const mount of [...reads, ...masks, ...always].sort((a, b) => a.path.length - b.path.length)) {
    const shown = made.findLast(({ path }) => isWithin(mount.path, path))?.shows ?? false;
    const isCovered = aliases.some((alias) => isWithin(mount.path, alias));
    if (always.includes(mount) || (!isCovered && mount.shows !== shown)) made.push(mount);
  }
  return made;
}
