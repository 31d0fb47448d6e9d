import type { ServiceSetting } from "../core/chaos.ts";
import { folderOf } from "../core/paths.ts";
import type { Variables } from "../process/secrets.ts";
import { type Endpoint, kindOf } from "./addresses.ts";
import type { Kind } from "./built-in/server.ts";
import { redirect, usualVariables } from "./redirect.ts";
import { exportsOf } from "./running-service.ts";
import { type EnvFiles, usedByTests, variablesAt } from "./variable-sources.ts";

/**
 * The variables to set for a run, from the user's environment and `.env` files. Where the packages of a workspace give
 * one name different values, each is left to read its own file.
 */
export function variablesForRun(env: Variables, all: EnvFiles, folder: string, endpoints: Endpoint[]): Variables {
  const files = usedByTests(all);
  const main = { ...variablesAt(files, folder), ...env };
  const packages = [...new Set([...files.keys()].map(folderOf))].map((at) => variablesAt(files, at));
  const changes = packages.map((own) => redirect(own, endpoints));
  const isDisputed = (name: string): boolean => new Set(changes.flatMap((each) => each[name] ?? [])).size > 1;
  const agreed = Object.entries(Object.assign({}, ...changes) as Variables).filter(
    ([name]) => !isDisputed(name) && !(name in main),
  );
  return {
    ...usualVariables(Object.assign({}, ...packages, main), endpoints),
    ...Object.fromEntries(agreed),
    ...redirect(main, endpoints),
  };
}

/** The variables that a service of the setting exports. A built-in one has its own ways to be found. */
export function exportsOfSetting(service: ServiceSetting, port: number, isBuiltIn: boolean): Variables {
  return Object.fromEntries(
    Object.entries(exportsOf(service, port)).filter(([name]) => !isBuiltIn || name in service.exports),
  );
}

/** The names of the variables that these services give a run, for a user who has these variables. */
export function variablesSetBy(services: readonly ServiceSetting[], sources: readonly Variables[]): string[] {
  const endpoints = builtInKinds(services).map((kind) => ({ kind, port: 0, password: "" }));
  return [
    usualVariables({}, endpoints),
    ...sources.map((variables) => redirect(variables, endpoints)),
    ...services.map((service) => exportsOfSetting(service, 0, service.start === undefined)),
  ].flatMap(Object.keys);
}

export function builtInKinds(services: readonly ServiceSetting[]): Kind[] {
  return services.flatMap(({ name, start }) => {
    const kind = start === undefined ? kindOf(name) : undefined;
    return kind === undefined || kind === "other" ? [] : kind;
  });
}
