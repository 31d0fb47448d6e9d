import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { Program } from "../../src/services/program.ts";
import { uniqueSleep } from "../support/processes.ts";

test("where processes cannot be listed, as in a macOS sandbox, a program is still ended with all that it started", async () => {
  const sleep = uniqueSleep();
  const argv = ["sh", "-c", `${sleep.line} & echo; wait`];
  const program = new Program(() => ({ argv, cwd: "/", env: process.env }), "", false);
  program.start();
  await once(program, "output");
  await vi.waitFor(() => expect(sleep.count()).toBe(1));
  await program.end("SIGTERM", 200);
  expect(await program.exit).toBe(143);
  expect(sleep.count()).toBe(0);
});
