import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listFolder, readText } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { isWithin } from "../../core/paths.ts";
import { listSome } from "../../core/words.ts";
import type { Call } from "../../shell/calls.ts";
import type { Dependency } from "../packages.ts";
import { sitePackagesOf } from "./environment.ts";

/** uv and Poetry are not among these: they keep a copy that is installed, whatever has become of its source. */
const COPIES_AFRESH = /^(?!uv ).*\bpip[\d.]* install\b|^[tn]ox\b/;

export function warnOfCopies(
  changed: readonly string[],
  calls: readonly Call[],
  installed: readonly Dependency[],
): string | undefined {
  const reinstalls = calls.some(({ name, args }) => COPIES_AFRESH.test([name, ...args].join(" ")));
  const copies = !reinstalls && changed.some((path) => path.endsWith(".py")) ? installed.flatMap(installedCopies) : [];
  if (copies.length === 0) return undefined;
  return `Your virtualenv holds a copy of ${listSome(copies)}, which tests may import in place of either arm's source. Install it with \`pip install -e\`.`;
}

/** The project's own packages that were installed as copies, which no reality can make follow the source. */
function installedCopies({ source, origin }: Dependency): string[] {
  return sitePackagesOf(source).flatMap((folder) =>
    listFolder(folder).flatMap((name) => {
      const record = name.endsWith(".dist-info")
        ? parseObject(readText(join(folder, name, "direct_url.json")))
        : undefined;
      const url = String(record?.url);
      const isCopy =
        url.startsWith("file:///") && record?.dir_info !== undefined && !objectAt(record, "dir_info").editable;
      return isCopy && isWithin(fileURLToPath(url), origin) ? [name.replace(/-.*/, "")] : [];
    }),
  );
}
