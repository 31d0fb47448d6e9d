import { isCheck } from "../core/steps.ts";
import type { Step } from "./step.ts";

// The shell that goes around a step's text. The functions that it calls are in `shell-library.ts`.

/** `inShell` is for a step whose variables, traps or background jobs must reach the steps after it. */
export function markStep({ id, kind }: Step, text: string, inShell = false): string {
  const body = inShell ? `{ ${text}\n}` : `( ${text}\n)`;
  const output = isCheck(kind) && !inShell ? ` > "$dojo_run/output.${id}.$$" 2>&1` : "";
  return `if dojo_start ${id}; then ${body}${output}; dojo_end ${id} $?; else dojo_omit ${id}; fi`;
}

/**
 * A pipeline whose exit code is that of its first command. The rest of the output is read to its end, since a
 * runner fails when `head` stops listening.
 */
export function markPipe(id: number, first: string, operator: string, rest: string, restMayFail: boolean): string {
  const status = `"$dojo_run/status.${id}.$$"`;
  const producer = `{ ( ${first}\n); echo $? > ${status}; }`;
  const consumer = `( ${rest}\ndojo_status=$?; command -p cat > /dev/null; exit ${restMayFail ? "$dojo_status" : 0} )`;
  return `{ ${producer} ${operator} ${consumer}; dojo_piped $? ${status}; }`;
}

/** A package manager starts its scripts through Dojo's shell. That shell removes the variable again. */
export function throughScriptShell(text: string): string {
  return `export npm_config_script_shell="$dojo_files/script-shell" pnpm_config_script_shell="$dojo_files/script-shell"; ${text}`;
}

/**
 * Make reads one more file, which names Dojo's shell. Unlike a variable, that does not reach a make that a test
 * starts. Descriptor 9 lets the shell tell a recipe from a `$(shell ...)`, whose output goes elsewhere.
 */
export function throughMakeShell(text: string, ownFile: string | undefined): string {
  return `${text}${ownFile === undefined ? "" : ` -f ${ownFile}`} -f "$dojo_files/steps.mk" 9>&1`;
}
