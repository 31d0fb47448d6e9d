import { parse } from "unbash";
import { isObject } from "../core/json.ts";
import { nameOf } from "../core/paths.ts";

/** One program that a shell line runs, with wrappers such as `env` and `npx` taken off. */
export interface Call {
  /** As typed, so possibly a path. */
  program: string;
  name: string;
  args: string[];
}

const SHELLS = new Set(["sh", "bash", "dash", "zsh"]);
const WRAPPERS = new Set([
  "env",
  "exec",
  "time",
  "timeout",
  "nice",
  "cross-env",
  "npx",
  "bunx",
  "nyc",
  "c8",
  "xvfb-run",
]);
const RUN_VERBS: Record<string, string> = {
  uv: "run",
  poetry: "run",
  pipenv: "run",
  pdm: "run",
  hatch: "run",
  bundle: "exec",
  npm: "exec",
  pnpm: "exec",
  yarn: "exec",
};

export function callsIn(line: string): Call[] {
  return [...simpleCommands(parse(line))].flatMap(unwrap);
}

function* simpleCommands(node: unknown): Generator<string[]> {
  if (Array.isArray(node)) {
    for (const child of node) yield* simpleCommands(child);
  } else if (isObject(node) && node.type === "Command") {
    const words: unknown[] = [node.name, ...(Array.isArray(node.args) ? node.args : [])];
    yield words.flatMap((word) => (isObject(word) && typeof word.value === "string" ? [word.value] : []));
  } else if (isObject(node)) {
    yield* simpleCommands(Object.values(node));
  }
}

function unwrap([program, ...args]: string[]): Call[] {
  if (program === undefined) return [];
  const name = nameOf(program);
  const call = { program, name, args };
  const scriptAt = args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) + 1;
  if (SHELLS.has(name) && scriptAt > 0) return callsIn(args[scriptAt] ?? "");
  if (WRAPPERS.has(name)) return unwrap(withoutOptions(args));
  if (args[0] !== undefined && RUN_VERBS[name] === args[0]) return unwrap(withoutOptions(args.slice(1)));
  return [call];
}

function withoutOptions(words: string[]): string[] {
  const start = words.findIndex((word) => !/^(?:-|\w+=|[\d.]+[smh]?$)/.test(word));
  return start < 0 ? [] : words.slice(start);
}
