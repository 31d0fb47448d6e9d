import { join } from "node:path";
import { userSettings } from "../../config/user.ts";
import { mainCheckoutOf } from "../../git/repository.ts";
import type { Redact } from "../../process/redact.ts";
import type { Belongings } from "../../reality/belongings.ts";
import { Sandbox } from "../../reality/sandbox/sandbox.ts";
import type { Case } from "./case.ts";
import type { Checkout } from "./checkout.ts";

export function sandboxFor(
  { repository, cache }: Checkout,
  { heldOut }: Case,
  { dependencies }: Belongings,
  redact: Redact,
): Promise<Sandbox> {
  return Sandbox.open({
    hidden: [
      ...heldOut.flatMap(({ paths }) => paths),
      repository.commonDir,
      mainCheckoutOf(repository) ?? repository.root,
      cache,
    ],
    readable: userSettings().sandbox_read ?? [],
    // A virtualenv's interpreter is a link to wherever Python is installed.
    binFolders: dependencies.map(({ source }) => join(source, "bin")),
    redact,
  });
}
