import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { messageOf } from "../../core/errors.ts";
import { runBounded } from "../../process/bounded.ts";
import { edit, read } from "./files.ts";
import type { ToolProcessReply, ToolProcessRequest } from "./requests.ts";

// Runs in a reality for as long as a proposer works, so that the mounts and the sandbox are set up only once.
const [socketPath = ""] = process.argv.slice(2);
const dojo = connect(socketPath);

async function answer(request: ToolProcessRequest): Promise<ToolProcessReply> {
  if (request.op === "read") return { failed: false, text: read(request.path) };
  if (request.op === "edit") return { failed: false, text: edit(request.path, request.old, request.text) };
  const { command, timeoutMs, input } = request;
  const inputPath = join(dirname(socketPath), "input");
  if (input !== undefined) writeFileSync(inputPath, input, "base64");
  const argv =
    input === undefined ? ["/bin/sh", "-c", command] : ["/bin/sh", "-c", `${command} <"$1"`, "dojo", inputPath];
  const { exitCode, output, durationMs } = await runBounded(argv, { cwd: process.cwd(), env: process.env, timeoutMs });
  return { failed: exitCode !== 0, text: output, exitCode, durationMs };
}

createInterface({ input: dojo })
  .on("line", async (line) => {
    const answered = await answer(JSON.parse(line) as ToolProcessRequest).catch((error: unknown) => ({
      failed: true,
      text: messageOf(error),
    }));
    dojo.write(`${JSON.stringify(answered)}\n`);
  })
  .on("close", () => process.exit(0));
