import { parseArgs } from "node:util";
import { DojoError, messageOf } from "../core/errors.ts";
import { stopRequest } from "../process/stop.ts";
import { reportFailure } from "../report/failure.ts";
import { harmless } from "../report/paint.ts";
import { startBridge } from "./server.ts";

// An entry of its own, since the framework is large.
const args = process.argv.slice(3);

function readFlags(): { port: number | undefined; json: boolean } {
  try {
    const { port, json = false } = parseArgs({
      args,
      options: { port: { type: "string" }, json: { type: "boolean" } },
    }).values;
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
      throw new Error(`--port cannot be "${port}"`);
    return { port: port === undefined ? undefined : Number(port), json };
  } catch (error) {
    throw new DojoError("usage", messageOf(error).replace(/\.?$/, "."), "See `dojo serve --help`.");
  }
}

async function main(): Promise<void> {
  const { port, json } = readFlags();
  const stopped = stopRequest();
  const { close, ...addresses } = await startBridge(process.cwd(), port, (text) =>
    process.stderr.write(`dojo: ${harmless(text)}\n`),
  );
  process.stdout.write(
    json
      ? `${JSON.stringify(addresses)}\n`
      : `The review page is at ${addresses.url}\nCtrl-C stops it. Jobs go on without it.\n`,
  );
  await stopped;
  await close();
}

for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
main().then(
  () => process.exit(0),
  (error: unknown) => process.exit(reportFailure(error, args.includes("--json"))),
);
