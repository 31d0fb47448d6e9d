import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import { detach } from "./channel.ts";

/** Runs the real program and returns its exit code. `translate` says what to print for each line of its output. */
export async function relay(program: string, args: string[], translate?: (line: string) => string): Promise<number> {
  detach();
  const child = spawn(program, args, { stdio: ["inherit", translate ? "pipe" : "inherit", "inherit"] });
  if (translate && child.stdout) {
    createInterface({ input: child.stdout }).on("line", (line) => process.stdout.write(translate(line)));
  }
  const [code, signal] = (await once(child, "close")) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}
