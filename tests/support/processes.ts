import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { createServer } from "node:net";

/** A `sleep` that can be found by its odd length, whichever pid namespace it is in. */
export function uniqueSleep() {
  const line = `sleep 300.${randomInt(1e9)}`;
  const count = () =>
    execFileSync("ps", ["-axo", "command="], { encoding: "utf8" })
      .split("\n")
      .filter((each) => each.trim() === line).length;
  return { line, count };
}

export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}
