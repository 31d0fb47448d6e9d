import { reportFailure } from "../report/failure.ts";
import { serveMcp } from "./server.ts";

// An entry of its own, since the SDK is large.
if (process.argv.length > 3) {
  process.stderr.write("dojo: `dojo mcp` takes no arguments.\n");
  process.exitCode = 2;
} else {
  serveMcp(process.cwd()).catch((error: unknown) => process.exit(reportFailure(error, false)));
}
