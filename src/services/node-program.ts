// Dojo's own Node programs run inside a reality, in front of the command. NODE_OPTIONS loads the runners' probes and the
// user's own options, which are for the command and not for them.

const WITHOUT_NODE_OPTIONS = 'DOJO_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec "$@"';

export function nodeProgram(script: string, ...args: string[]): string[] {
  return ["/bin/sh", "-c", WITHOUT_NODE_OPTIONS, "dojo", process.execPath, script, ...args];
}

/** Within such a program, the variables that were meant for the command. */
export function commandVariables(): NodeJS.ProcessEnv {
  const { DOJO_NODE_OPTIONS, NODE_OPTIONS: _, ...inherited } = process.env;
  return { ...inherited, ...(DOJO_NODE_OPTIONS && { NODE_OPTIONS: DOJO_NODE_OPTIONS }) };
}
