import { spawnSync } from "node:child_process";
import * as z from "zod/mini";
import { size } from "../../config/values.ts";
import { cannotInject, faultKind } from "./kind.ts";

/** The data limit counts memory that is really writable. One on address space would stop Node and Go from starting. */
const RESOURCES = {
  files: { flag: "-n", unit: 1, noun: "open files" },
  memory: { flag: "-d", unit: 1024, noun: "bytes of memory" },
  "file-size": { flag: "-f", unit: 512, noun: "bytes in a file" },
};

/** A resource limit on each process. */
export const limit = faultKind({
  schema: z.strictObject({ resource: z.enum(["files", "memory", "file-size"]), most: size() }),
  describe: ({ resource, most }) => `at most ${most.toLocaleString("en")} ${RESOURCES[resource].noun}`,
  inject({ resource, most }, injector, trigger) {
    if (resource === "memory" && process.platform !== "linux")
      throw cannotInject("only Linux enforces a memory limit", "Run this trial on Linux.");
    const { flag, unit } = RESOURCES[resource];
    // With the signal ignored, a write past the limit fails as it would on a full disk.
    const setting = `trap '' XFSZ; ulimit ${flag} ${Math.floor(most / unit)}`;
    const tried = spawnSync("/bin/sh", ["-c", setting], { encoding: "utf8" });
    if (tried.status !== 0) throw cannotInject(tried.stderr.trim(), "Give a lower limit.");
    injector.wrappers.push(["/bin/sh", "-c", `${setting} && exec "$@"`, "dojo"]);
    trigger.fire();
  },
});
