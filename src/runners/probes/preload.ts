import { existsSync, readFileSync, realpathSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { reportFolder, safely } from "./channel.ts";
import { NODE_PROBE_LIST, type NodeProbe } from "./probe.ts";
import { adjustTaskRunner } from "./task-runners.ts";
import { thresholdModules } from "./thresholds.ts";

// Every Node process of a run loads this first, through NODE_OPTIONS. It acts only in one that turns out to be a runner.

if (isMainThread && reportFolder !== undefined) safely(start);

function start(): void {
  const probes = loadProbes();
  watchModules([...probes.flatMap(({ modules = [] }) => modules), ...thresholdModules()]);
  const script = process.argv[1] ?? "";
  const main = existsSync(script) ? realpathSync(script) : undefined;
  safely(() => adjustTaskRunner(main ?? ""));
  const onStart = probes.find(({ command }) => command?.[0].test(main ?? ""))?.command?.[1];
  if (main !== undefined && onStart) onStart(main);
  else for (const probe of probes) safely(() => probe.otherwise?.(main));
}

/** The bundler takes in every file that the path can match, so the registry and all that it imports stay out. */
function loadProbes(): NodeProbe[] {
  const names = JSON.parse(readFileSync(join(__dirname, NODE_PROBE_LIST), "utf8")) as string[];
  return names.map((name) => (require(`../${name}/node-probe.ts`) as { probe: NodeProbe }).probe);
}

function watchModules(watched: NonNullable<NodeProbe["modules"]>): void {
  const prototype = Module.prototype as unknown as { load(this: Module, path: string): void };
  const { load } = prototype;
  prototype.load = function (path) {
    load.call(this, path);
    const onLoad = watched.find(([pattern]) => pattern.test(path))?.[1];
    if (onLoad === undefined) return;
    safely(() => {
      this.exports = onLoad(this.exports as never) ?? this.exports;
    });
  };
}
