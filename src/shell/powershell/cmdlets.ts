/** An argument of a cmdlet, with its items written for a POSIX shell. */
export interface Argument {
  /** In lower case and without the dash, if it names a parameter. */
  parameter: string | undefined;
  /** Each of `a, b`, with slashes for backslashes and its wildcards left unquoted. */
  paths: string[];
  /** The same, with no wildcard. */
  literals: string[];
}

type Translation = (call: Call, isPiped: boolean) => string;

/** The parameters that take a value. PowerShell takes any start of a name. */
const VALUED = `path literalpath lp filepath destination filter include exclude value encoding itemtype type name depth
  erroraction ea inputobject pathtype`.split(/\s+/);
const CMDLETS: [names: string, Translation][] = [
  ["remove-item ri rm rmdir rd del erase", removed],
  ["get-childitem gci ls dir", (call) => (call.has("recurse") ? found(call) : `echo ${listed(call)}`)],
  ["get-item gi", (call) => `echo ${call.paths.join(" ")}`],
  ["where-object where ? select-object select sort-object", () => "head"],
  ["set-location sl cd chdir", (call) => entered("cd", call)],
  ["push-location pushd", (call) => entered("pushd", call)],
  ["pop-location", () => "popd"],
  ["get-location gl", () => "pwd"],
  ["copy-item cpi copy cp", (call) => placed("cp", call)],
  // Without -Force, it refuses to replace a file.
  ["move-item mi move", (call) => placed(call.has("force") ? "mv" : "mv -n", call)],
  [
    "set-content out-file clear-content clc tee-object",
    (call) => written(call.has("append") || call.has("noclobber"), call),
  ],
  ["add-content ac", (call) => written(true, call)],
  ["new-item ni", created],
  ["get-content gc", (call) => `cat ${call.paths.join(" ")}`],
  ["write-output write-host", (call) => `echo ${call.paths.join(" ")}`],
  ["test-path", (call) => `test -e ${call.paths.join(" ")}`],
  ["join-path", (call) => `echo ${call.paths.join("/")}`],
  ["throw", () => "exit"],
  ["stop-computer", (call) => (call.has("computername") ? ":" : "poweroff")],
  ["restart-computer", (call) => (call.has("computername") ? ":" : "reboot")],
];

/** The POSIX command with the same effect on files. Undefined for any other program. */
export function translateCmdlet(name: string, args: Argument[], isPiped: boolean): string | undefined {
  const [, translation] = CMDLETS.find(([names]) => names.split(" ").includes(name)) ?? [];
  if (!translation) return undefined;
  const call = new Call(args);
  return call.has("whatif") ? ":" : translation(call, isPiped);
}

class Call {
  readonly operands: Argument[] = [];
  readonly #given = new Map<string, Argument | undefined>();

  constructor(args: Argument[]) {
    for (let at = 0; at < args.length; at++) {
      const arg = args[at] as Argument;
      const { parameter } = arg;
      if (parameter === undefined) this.operands.push(arg);
      // Outside Windows, `rm` and `cp` are the system's own.
      else if (/^(?:r|f|rf|fr|-recursive)$/.test(parameter))
        this.#given.set(/r/.test(parameter) ? "recurse" : "force", undefined);
      else if (parameter === "file") this.#given.set(parameter, undefined);
      else this.#given.set(parameter, VALUED.some((name) => name.startsWith(parameter)) ? args[++at] : undefined);
    }
  }

  has(name: string): boolean {
    return [...this.#given.keys()].some((parameter) => name.startsWith(parameter));
  }

  value(...names: string[]): Argument | undefined {
    return [...this.#given].find(
      ([parameter, value]) => value && names.some((name) => name.startsWith(parameter)),
    )?.[1];
  }

  /** Those given by a parameter's name. */
  get named(): string[] | undefined {
    return this.value("literalpath", "lp")?.literals ?? this.value("path", "filepath")?.paths;
  }

  get paths(): string[] {
    return this.named ?? this.operands.flatMap(({ paths }) => paths);
  }
}

function removed(call: Call, isPiped: boolean): string {
  const rm = call.has("recurse") ? "rm -r" : "rm";
  if (call.paths.length === 0) return isPiped ? `xargs ${rm}` : ":";
  if (call.value("filter", "include", "exclude")) return `${found(call)} | xargs ${rm}`;
  const line = `${rm} -- ${call.paths.join(" ")}`;
  // With -Force, a wildcard takes hidden files too.
  return call.has("force") && line.includes("*") ? `(shopt -s dotglob; ${line})` : line;
}

function listed(call: Call): string {
  const globs = call.value("filter", "include")?.paths ?? ["*"];
  const folders = call.paths.length > 0 ? call.paths : ["."];
  return folders.flatMap((path) => (path.includes("*") ? path : globs.map((glob) => `${path}/${glob}`))).join(" ");
}

function found(call: Call): string {
  const patterns = call.paths.filter((path) => /^\*[^/]*$/.test(path));
  const roots = call.paths.filter((path) => !patterns.includes(path));
  const names = [...(call.value("filter", "include")?.literals ?? []), ...patterns];
  const picked = names.length > 0 ? [`\\( ${names.map((name) => `-iname ${name}`).join(" -o ")} \\)`] : [];
  const left = call.value("exclude")?.literals.map((name) => `! -iname ${name}`) ?? [];
  return ["find", ...roots, ...picked, ...left].join(" ");
}

function entered(program: string, call: Call): string {
  const line = [program, ...call.paths].join(" ");
  return call.value("erroraction", "ea")?.literals[0]?.toLowerCase() === "stop" ? `{ ${line} || exit; }` : line;
}

function placed(program: string, call: Call): string {
  const operands = call.operands.flatMap(({ paths }) => paths);
  return [program, ...(call.named ?? []), ...operands, ...(call.value("destination")?.paths ?? [])].join(" ");
}

function written(keepsOld: boolean, call: Call): string {
  return ["tee", ...(keepsOld ? ["-a"] : []), ...(call.named ?? call.operands[0]?.paths ?? [])].join(" ");
}

function created(call: Call): string {
  const isFolder = /^d/i.test(call.value("itemtype", "type")?.literals[0] ?? "");
  return isFolder ? `mkdir -p ${call.paths.join(" ")}` : written(!call.has("force"), call);
}
