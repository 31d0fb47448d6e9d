import { quote } from "../../shell/quote.ts";
import type { ServerType } from "./server.ts";

// With a rule for saving, however rare, it saves as it stops. That keeps what `setup` has stored.
const describe: ServerType["describe"] = (program) => ({
  kind: "redis",
  start: `cd "$DATA" && LC_ALL=C exec ${quote(program)} --bind 127.0.0.1 --port $PORT --save "86400 1"`,
  readyLine: "Ready to accept connections",
});

export const redis: ServerType = {
  programs: ["redis-server", "valkey-server"],
  packages: ["redis-server", "redis", "redis-server"],
  describe,
};

export const valkey: ServerType = {
  programs: ["valkey-server", "redis-server"],
  packages: ["valkey-server", "valkey", "valkey-server"],
  describe,
};
