import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const project = (name, settings) => ({ test: { name, hookTimeout: 600_000, ...settings } });

export default defineConfig({
  test: {
    globalSetup: "tests/support/build.ts",
    // Many tests wait for a server or a timeout, which would leave a core idle.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project("main", { include: ["tests/**/*.test.ts"], exclude: ["tests/live/**"], testTimeout: 120_000 }),
      project("live", { include: ["tests/live/*.test.ts"], testTimeout: 600_000 }),
    ],
  },
});
