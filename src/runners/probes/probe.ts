/** What a runner's `node-probe.ts` exports. Every Node process of a run loads it, so it does nothing until it is called. */
export interface NodeProbe {
  /** Each takes a CommonJS module whose path matches, once it has loaded, and may return other exports for it. */
  modules?: [path: RegExp, onLoad: (exported: never) => unknown][];
  /** Starts in a process whose main script matches. */
  command?: [path: RegExp, onStart: (main: string) => void];
  /** For a runner with no script of its own. Starts in each process that is no runner's command. */
  otherwise?(main: string | undefined): void;
}

/** What a runner's `path-probe.ts` exports. It takes the real program and the arguments, and gives the exit code. */
export type PathProbe = (program: string, args: string[]) => Promise<number>;

/** Beside the preload, it lists the runners that have a Node probe. */
export const NODE_PROBE_LIST = "node-probes.json";
