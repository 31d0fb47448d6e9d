import { quote } from "../shell/quote.ts";
import { ARGUMENTS, type MarkedLine } from "./step.ts";

/** What each step of one run may do. Each list holds ids. */
export interface Choices {
  skipped: number[];
  /** The command goes on after these have failed. An entry such as `4:2` holds for that exit code alone. */
  forgiven: string[];
  /** These start even after a step has failed. */
  afterFailure: number[];
  optional: number[];
  /** From the first of these on, each step in `saved` hands over its environment. */
  tests: number[];
  saved: number[];
}

const FUNCTIONS = `
dojo_in() { case " $1 " in *" $2 "*) return 0 ;; esac; return 1; }
dojo_log() { printf '%s\\0%s\\0%s\\0%s\\0' "$1" "$2" "$$" "$3" >> "$dojo_run/log"; }
dojo_save() {
  (umask 077; DOJO_STEP_SHELL=$dojo_shell DOJO_STEP_ARGUMENTS=$dojo_arguments command -p env -0 > "$dojo_run/env.$1") 2> /dev/null
  : > "$dojo_run/waiting.$1"
}
dojo_start() {
  dojo_in "$dojo_skipped" "$1" && return 1
  [ ! -e "$dojo_run/failed" ] || dojo_in "$dojo_afterFailure" "$1" || return 1
  dojo_log start "$1" "$PWD"
  dojo_in "$dojo_saved" "$1" || return 0
  if dojo_in "$dojo_tests" "$1"; then : > "$dojo_run/testing"; elif [ ! -e "$dojo_run/testing" ]; then return 0; fi
  dojo_save "$1.$$"
  while [ -e "$dojo_run/waiting.$1.$$" ]; do command -p sleep 0.01; done
}
dojo_omit() {
  dojo_in "$dojo_skipped" "$1" && return 0
  dojo_log omit "$1" "$PWD"
  : > "$dojo_run/stopped"
  return 1
}
dojo_end() {
  [ ! -s "$dojo_run/output.$1.$$" ] || command -p cat "$dojo_run/output.$1.$$"
  dojo_log end "$1" "$2"
  if [ "$2" = 0 ] || dojo_in "$dojo_optional" "$1"; then return "$2"; fi
  : > "$dojo_run/failed"
  if [ ! -e "$dojo_run/stopped" ] && { dojo_in "$dojo_forgiven" "$1" || dojo_in "$dojo_forgiven" "$1:$2"; }; then return 0; fi
  : > "$dojo_run/stopped"
  return "$2"
}
dojo_piped() { read -r dojo_status < "$2" || return; [ "$dojo_status" = 0 ] && return "$1"; return "$dojo_status"; }
`;

/** The functions that a marked line calls. They only define and set unexported names, which no program sees. */
export function shellLibrary(folder: string, runFolder: string, choices: Choices): string {
  const lists = Object.entries(choices).map(([name, ids]) => `dojo_${name}='${ids.join(" ")}'\n`);
  return `dojo_files=${quote(folder)}\ndojo_run=${quote(runFolder)}\n${lists.join("")}${FUNCTIONS}`;
}

/** What a package manager starts as `script-shell -c LINE`. */
export function scriptShell(library: string, runFolder: string, lines: readonly MarkedLine[]): string {
  return `#!/bin/sh
unset npm_config_script_shell pnpm_config_script_shell
[ "$1" = -c ] || exec sh "$@"
dojo_shell=sh dojo_owner=$npm_lifecycle_event dojo_line=$2
${dispatch(library, runFolder, lines)}`;
}

/** What make starts as `make-shell :TARGET SHELL -c LINE`. */
export function makeShell(library: string, runFolder: string, lines: readonly MarkedLine[]): string {
  return `#!/bin/sh
dojo_owner=\${1#:}; shift
[ $# = 3 ] && [ "$2" = -c ] && [ /dev/fd/1 -ef /dev/fd/9 ] || exec "$@" 9>&-
exec 9>&-
dojo_shell=$1 dojo_line=$3
${dispatch(library, runFolder, lines)}`;
}

/** Make parts the value of SHELL at spaces, so any other character of a path that it could misread rules this out. */
export function makeFragment(shell: string): string {
  return /^[\w./+@-]+$/.test(shell) ? `dojo_shell := $(SHELL)\nSHELL = ${shell} :$@ $(dojo_shell)\n` : "";
}

/** Runs the marked form of a known line, and any other line as it is. */
function dispatch(library: string, runFolder: string, lines: readonly MarkedLine[]): string {
  const start = quote(`. ${quote(library)}; dojo_shell=$0 dojo_arguments=$1; shift; `);
  // A longer line may start with a shorter one.
  const branches = lines
    .toSorted(
      (a, b) => b.original.length - a.original.length || Number(b.owner !== undefined) - Number(a.owner !== undefined),
    )
    .map(({ owner, original, marked }) => {
      const exact = `${owner === undefined ? "*" : quote(`${owner}\n`)}${original === "" ? "*" : quote(original)}`;
      const pattern = original !== "" && marked.includes(ARGUMENTS) ? `${exact} | ${exact}' '*` : exact;
      const line = marked.split(ARGUMENTS).map(quote).join('"$dojo_arguments"');
      return `${pattern})
  dojo_arguments=\${dojo_line#${quote(original)}}
  exec "$dojo_shell" -c ${start}${line} "$dojo_shell" "$dojo_arguments" ;;\n`;
    });
  return `case "$dojo_owner
$dojo_line" in
${branches.join("")}esac
[ ! -e ${quote(`${runFolder}/failed`)} ] || exit 1
exec "$dojo_shell" -c "$dojo_line"
`;
}
