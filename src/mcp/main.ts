import { explain } from "../core/errors.ts";
import { serveMcp } from "./server.ts";

// An entry of its own, since the SDK is large.
if (process.argv.length > 3) {
  process.stderr.write(
    "Usage: dojo mcp\nIt serves trials and lessons on standard input and output. `dojo connect` sets it up.\n",
  );
  process.exitCode = process.argv.some((arg) => arg === "--help" || arg === "-h") ? 0 : 2;
} else {
  serveMcp(process.cwd()).catch((error: unknown) => {
    const { message, hint } = explain(error);
    process.stderr.write(`dojo: ${message}\n${hint}\n`);
    process.exit(2);
  });
}
