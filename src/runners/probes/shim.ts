import { cargoTest } from "../cargo-test/path-probe.ts";
import { goTest } from "../go-test/path-probe.ts";

// Stands in for `go test` or `cargo test`, as `shim.cjs NAME REAL_PROGRAM ARGS...`.
const [name, program = "", ...args] = process.argv.slice(2);
(name === "go" ? goTest : cargoTest)(program, args).then((exitCode) => {
  process.exitCode = exitCode;
});
