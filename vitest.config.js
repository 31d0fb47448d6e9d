import { defineConfig } from "vitest/config";

const project = (name, settings) => ({ test: { name, hookTimeout: 600_000, ...settings } });

export default defineConfig({
  test: {
    globalSetup: "tests/support/build.ts",
    maxWorkers: "100%",
    projects: [
      project("main", { include: ["tests/**/*.test.ts"], exclude: ["tests/live/**"], testTimeout: 120_000 }),
      project("live", { include: ["tests/live/*.test.ts"], testTimeout: 600_000 }),
    ],
  },
});
