import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText, remove } from "../../core/files.ts";
import { existing } from "../../core/mentions.ts";
import { which } from "../../process/which.ts";
import { quote } from "../../shell/quote.ts";
import type { EnvironmentProtection, RealityPaths } from "../ecosystem.ts";
import { pythonRedirectOf } from "./redirect.ts";

/*
 * A script can reach an environment that nothing else names. Python and the installers are therefore intercepted as they
 * start. Each is sent to the environment's copy if there is one. Otherwise it reports the environment and fails before
 * it changes anything, so that Dojo can protect that one too and run again. One that the run has made is left alone.
 */

/** These write to an environment without starting its Python. */
const INSTALLERS = ["uv", "poetry", "pdm", "conda", "mamba", "micromamba"];
/** A script may empty PYTHONPATH, so these are wrapped too where they belong to an environment that has no copy yet. */
const PYTHONS = ["python", "python3", "pip", "pip3"];
const REFUSAL = "Dojo does not let a run change the environment";

const PYTHON = `
def protect_environment():
    import os
    import sys

    def within(path, folder):
        return (path + "/").startswith(folder + "/")

    prefix = os.path.realpath(sys.prefix)
    if not any(os.path.exists(prefix + mark) for mark in ("/pyvenv.cfg", "/conda-meta")):
        return
    if any(within(prefix, folder) for folder in SAFE) or os.stat(prefix + "/lib").st_ctime > os.stat(STAMP).st_mtime:
        return
    copy = dict(COPIES).get(prefix)
    if copy and hasattr(sys, "orig_argv") and not within(sys.executable, copy):
        python = copy + "/bin/" + os.path.basename(sys.executable)
        if sys.orig_argv and os.path.basename(python).startswith(("python", "pypy")) and os.path.exists(python):
            os.execv(python, [python] + sys.orig_argv[1:])

    changed_arguments = {"open": [0], "os.rename": [0, 1], "os.link": [1], "os.symlink": [1]}
    for name in ("os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate", "shutil.rmtree"):
        changed_arguments[name] = [0]

    def refuse_changes(event, args):
        if event not in changed_arguments or (event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR)):
            return
        for target in [args[at] for at in changed_arguments[event] if not isinstance(args[at], int)]:
            folder, name = os.path.split(os.path.abspath(os.fsdecode(target)))
            path = os.path.join(os.path.realpath(folder), name)
            if not within(path, prefix) or (event == "os.mkdir" and os.path.isdir(path)):
                continue
            if "__pycache__" not in path:
                with open(REPORT, "a", encoding="utf-8") as report:
                    report.write(prefix + "\\n")
            raise PermissionError(13, "${REFUSAL}", prefix)

    if hasattr(sys, "addaudithook"):
        sys.addaudithook(refuse_changes)


try:
    protect_environment()
except OSError:
    pass
`;

const SHELL = `
resolve() {
  resolved=$1
  case $1 in /*) top=\${1%/bin/python*} ;; *) return ;; esac
  [ -w "$top" ] && { [ -f "$top/pyvenv.cfg" ] || [ -d "$top/conda-meta" ]; } || return
  [ -z "$(find "$top/lib" -prune -cnewer "$stamp" 2>/dev/null)" ] || return
  real=$(cd "$top" && pwd -P)
  copy=$(copy_of "$real") || { echo "$real" >>"$report"; echo "${REFUSAL} $real" >&2; exit 1; }
  [ -z "$copy" ] || resolved=$copy\${1#"$top"}
}
named() {
  { echo "$MAMBA_ROOT_PREFIX/envs/$1"; cat "$HOME/.conda/environments.txt"; } 2>/dev/null | while read -r each; do
    case $each in */envs/"$1") [ -d "$each" ] && echo "$each" && break ;; esac
  done
}
unwrapped() (
  IFS=:; set -f; is_past=
  for folder in $PATH; do
    if [ "$folder" = "\${0%/*}" ]; then is_past=1
    elif [ -n "$is_past" ] && [ -f "$folder/$1" ] && [ -x "$folder/$1" ]; then echo "$folder/$1"; exit
    fi
  done
  PATH=$user_path; command -v "$1"
)
program=$(unwrapped "\${0##*/}")
case "\${0##*/} $* " in
  pip*install* | python*pip\\ *install*) resolve "\${program%/*}/python" ;;
  uv\\ *--system\\ *) resolve "$(unwrapped python3)" ;;
esac
case \${0##*/} in python* | pip*)
  case :$PYTHONPATH: in *:"$redirect":*) ;; *) export PYTHONPATH="$redirect\${PYTHONPATH:+:$PYTHONPATH}" ;; esac
  exec "$program" "$@"
esac
resolve "$VIRTUAL_ENV"; [ -z "$resolved" ] || VIRTUAL_ENV=$resolved
case \${0##*/}:$CONDA_DEFAULT_ENV in
  uv:base | poetry:base | pdm:base) ;;
  *) resolve "$CONDA_PREFIX"; [ -z "$resolved" ] || CONDA_PREFIX=$resolved ;;
esac
resolve "$UV_PYTHON"; [ -z "$resolved" ] || UV_PYTHON=$resolved
resolve "$UV_PROJECT_ENVIRONMENT"; [ -z "$resolved" ] || UV_PROJECT_ENVIRONMENT=$resolved
left=$#
while [ "$left" -gt 0 ]; do
  word=$1; shift; left=$((left - 1))
  case \${0##*/}:$word in
    conda:-n | conda:--name | *mamba:-n | *mamba:--name)
      path=$(named "$1"); resolve "$path"
      if [ "$resolved" = "$path" ]; then set -- "$@" "$word"; else shift; left=$((left - 1)); set -- "$@" -p "$resolved"; fi ;;
    *:--*=/*) resolve "\${word#*=}"; set -- "$@" "\${word%%=*}=$resolved" ;;
    *) resolve "$word"; set -- "$@" "$resolved" ;;
  esac
done
exec "$program" "$@"
`;

/** Writes the installers' wrappers. Returns their folder, if there are any, and the code for Python to run as it starts. */
export function writeInterception(
  reality: RealityPaths,
  { safe, copies, deferred }: EnvironmentProtection,
): { bin?: string; python: string } {
  const folder = folderOf(reality);
  const [bin, stamp, report] = [join(folder, "bin"), join(folder, "stamp"), join(folder, "report")];
  remove(folder);
  mkdirSync(bin, { recursive: true });
  writeFileSync(stamp, "");
  const script = [
    "#!/bin/sh",
    `stamp=${quote(stamp)} report=${quote(report)} user_path=${quote(process.env.PATH ?? "")}`,
    `redirect=${quote(pythonRedirectOf(reality))}`,
    "copy_of() { case $1/ in",
    ...safe.map((path) => `  ${quote(`${path}/`)}*) ;;`),
    ...copies.map(([source, copy]) => `  ${quote(`${source}/`)}) echo ${quote(copy)} ;;`),
    "  *) false ;;",
    `esac; }${SHELL}`,
  ].join("\n");
  const isDeferred = (name: string): boolean =>
    deferred.includes(existing(join(which(name, "/") ?? "/", "../..")) ?? "");
  const installers = [...INSTALLERS.filter((name) => which(name, "/") !== undefined), ...PYTHONS.filter(isDeferred)];
  for (const name of installers) writeFileSync(join(bin, name), script, { mode: 0o755 });
  const values = Object.entries({ SAFE: safe, COPIES: copies, STAMP: stamp, REPORT: report });
  return {
    bin: installers.length > 0 ? bin : undefined,
    python: `${values.map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`).join("")}${PYTHON}`,
  };
}

/** The environments that runs have been refused since the last call. */
export function takeReported(reality: RealityPaths): string[] {
  const report = join(folderOf(reality), "report");
  const lines = readText(report)?.split("\n") ?? [];
  remove(report);
  return [...new Set(lines.filter(Boolean))];
}

function folderOf(reality: RealityPaths): string {
  return join(reality.dir, "intercept");
}
