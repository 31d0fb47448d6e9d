/** A program whose job is to run the rest of its arguments. Lists of options are parted by spaces. */
export interface Wrapper {
  /** The options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  operands?: number;
  /** The options whose value is the command's folder. */
  folder?: string;
  /** The options with which the command starts in another user's home folder. */
  login?: string;
  /** The options whose value is a shell line. */
  script?: string;
  /** The options with which it runs nothing. */
  inert?: string;
  /** It joins its words into a shell line. */
  joins?: boolean;
  /** The command runs on another host or in a container. */
  remote?: boolean;
  /** The command runs in the same shell, so a `cd` lasts. */
  builtIn?: boolean;
  /** A test command is commonly started through it, and is the same command without it. */
  launcher?: boolean;
}

const LAUNCHER: Wrapper = { launcher: true };
const PACKAGE_LAUNCHER: Wrapper = { valued: "-p --package -w --workspace", script: "-c --call", launcher: true };
const CONTAINER: Wrapper = { valued: "-e --env -u --user -w --workdir --env-file --index", operands: 1, remote: true };

/** Keyed by the words that start it. */
const WRAPPERS: Record<string, Wrapper> = {
  env: { valued: "-u --unset -a --argv0 -P", folder: "-C --chdir", script: "-S --split-string", launcher: true },
  exec: { valued: "-a", launcher: true },
  time: { valued: "-f --format -o --output", launcher: true },
  timeout: { valued: "-s --signal -k --kill-after", operands: 1, launcher: true },
  nice: { valued: "-n", launcher: true },
  "cross-env": LAUNCHER,
  nyc: LAUNCHER,
  c8: LAUNCHER,
  "xvfb-run": { valued: "-s --server-args", launcher: true },
  npx: PACKAGE_LAUNCHER,
  bunx: PACKAGE_LAUNCHER,
  "npm exec": PACKAGE_LAUNCHER,
  "pnpm exec": LAUNCHER,
  "yarn exec": LAUNCHER,
  "uv run": { valued: "--with --python -p --extra --group --project", folder: "--directory", launcher: true },
  "poetry run": LAUNCHER,
  "pipenv run": LAUNCHER,
  "pdm run": LAUNCHER,
  "hatch run": LAUNCHER,
  "bundle exec": LAUNCHER,
  "pnpm dlx": {},
  "yarn dlx": {},
  "bun x": {},
  "pipx run": {},
  uvx: { valued: "--from --with" },
  dotenv: { valued: "-e -v" },
  sudo: {
    valued:
      "-u --user -g --group -h --host -p --prompt -C --close-from -R --chroot -r --role -t --type -T --command-timeout -U --other-user",
    folder: "-D --chdir",
    login: "-i --login",
    inert: "-l --list",
  },
  doas: { valued: "-u -C" },
  su: { valued: "-s --shell", login: "-l --login", script: "-c --command", operands: Number.POSITIVE_INFINITY },
  command: { inert: "-v -V", builtIn: true },
  builtin: { builtIn: true },
  eval: { joins: true, builtIn: true },
  busybox: {},
  nohup: {},
  setsid: {},
  caffeinate: {},
  ionice: { valued: "-c -n" },
  stdbuf: { valued: "-i -o -e" },
  flock: { valued: "-w --timeout", script: "-c --command", operands: 1 },
  watch: { valued: "-n --interval", joins: true },
  ssh: {
    valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w",
    operands: 1,
    joins: true,
    remote: true,
  },
  "docker exec": CONTAINER,
  "podman exec": CONTAINER,
  "docker compose exec": CONTAINER,
  "docker-compose exec": CONTAINER,
  "kubectl exec": { valued: "-c --container -n --namespace --context", operands: 1, remote: true },
};

/** The wrapper that some words start with, and how many of them name it. */
export function wrapperAt(words: string[]): { wrapper: Wrapper; length: number } | undefined {
  for (let length = 1; length <= words.length; length++) {
    const key = words.slice(0, length).join(" ");
    if (Object.hasOwn(WRAPPERS, key)) return { wrapper: WRAPPERS[key] as Wrapper, length };
  }
  return undefined;
}
