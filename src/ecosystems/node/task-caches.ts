/** A task runner would replay a test run, and one result would stand for every pair. Lerna runs its tasks through Nx. */
const VARIABLES = {
  TURBO_FORCE: "true",
  TURBO_REMOTE_CACHE_READ_ONLY: "true",
  TURBO_DAEMON: "false",
  // Turbo would keep the variables of the probes and the services from its tasks.
  TURBO_ENV_MODE: "loose",
  NX_SKIP_NX_CACHE: "true",
  NX_SKIP_REMOTE_CACHE: "true",
  NX_NO_CLOUD: "true",
  NX_DAEMON: "false",
  MOON_CACHE: "off",
  MOON_DAEMON: "false",
  WIREIT_CACHE: "none",
};

/** Each leads to a cache that the user's own runs share, or overrules one of the above. */
const SHARED =
  /^(?:TURBO_(?:CACHE|CACHE_DIR|REMOTE_ONLY|TOKEN)|NX_(?:CACHE_DIRECTORY|(?:WORKSPACE_DATA|PROJECT_GRAPH_CACHE)_DIRECTORY|FORCE_REUSE_CACHED_GRAPH|SELF_HOSTED_REMOTE_CACHE_\w+)|MOON_REMOTE_\w+)$/;

export function switchOffTaskCaches(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(env)) if (SHARED.test(name)) delete env[name];
  Object.assign(env, VARIABLES);
}
