import { join } from "node:path";
import { userSettings } from "../config/user.ts";
import type { Chaos } from "../core/chaos.ts";
import { mainCheckoutOf } from "../git/repository.ts";
import type { Redact } from "../process/redact.ts";
import { NoSandbox } from "../reality/sandbox/refusal.ts";
import { Sandbox } from "../reality/sandbox/sandbox.ts";
import { siblingsInSandbox } from "../reality/sandbox/siblings.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TrialSpec } from "./spec.ts";

const NETWORK_FAULTS = new Set(["tcp", "http", "clients"]);

export async function sandboxFor(
  { repository, cache }: Checkout,
  { heldOut, inputs }: TrialSpec,
  { dependencies }: UntrackedFiles,
  siblings: readonly string[],
  redact: Redact,
): Promise<Sandbox> {
  const { shown, hidden } = siblingsInSandbox(repository.root, siblings);
  const sandbox = await Sandbox.open({
    hidden: [
      ...heldOut.flatMap(({ paths }) => paths),
      repository.commonDir,
      mainCheckoutOf(repository) ?? repository.root,
      cache,
      ...hidden,
    ],
    readable: [...(userSettings().sandbox_read ?? []), ...shown],
    // An interpreter in a dependency is a link to wherever it is installed.
    binFolders: dependencies.map(({ source }) => join(source, "bin")),
    redact,
  });
  if (!sandbox.hasNamespaces && inputs.chaos && needsLoopback(inputs.chaos))
    throw new NoSandbox(
      "This fixture's services and network faults need a loopback, which the macOS sandbox does not have.",
      "Choose a fixture that has neither, or run the trial on Linux.",
    );
  return sandbox;
}

function needsLoopback({ services, faults }: Chaos): boolean {
  return services.length > 0 || faults.some(({ kind }) => NETWORK_FAULTS.has(kind));
}
