import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import Bundled from "better-sqlite3";
import bundledManifest from "better-sqlite3/package.json" with { type: "json" };
import { DojoError, messageOf, systemCodeOf } from "../core/errors.ts";

interface Sqlite {
  Database: typeof Bundled;
  /** The path of the native module, which the first database loads. */
  nativeBinding: string;
}

let sqlite: Sqlite | undefined;

/** Opens a file, or a database's bytes, with the better-sqlite3 that was installed for this Node. */
export function openDatabase(source: string | Buffer, options: Bundled.Options = {}): Bundled.Database {
  try {
    sqlite ??= findSqlite();
    return new sqlite.Database(source, { ...options, nativeBinding: sqlite.nativeBinding });
  } catch (error) {
    if (sqlite && !["ERR_DLOPEN_FAILED", "MODULE_NOT_FOUND"].includes(systemCodeOf(error) ?? "")) throw error;
    // Node's own advice, to run `npm rebuild`, does not fit.
    const cause = messageOf(error)
      .replace(/\.?(?:\s+(?:Require stack|Please try).*)?$/s, ".")
      .replaceAll("\n", " ");
    throw new DojoError(
      "unsupported",
      `SQLite's native module does not load in Node ${process.versions.node}: ${cause}`,
      `In ${besideBundle("..")}, run \`node scripts/sqlite/install.js\` with this Node (${process.execPath}). ` +
        "It installs the version of better-sqlite3 that fits.",
    );
  }
}

const besideBundle = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Node's search for a package would add a millisecond to every hook, so the usual cases do without it. */
const nodeRequire = (): NodeJS.Require => process.getBuiltinModule("node:module").createRequire(import.meta.url);

function findSqlite(): Sqlite {
  const manifest =
    [".", ".."].map((place) => besideBundle(`${place}/node_modules/better-sqlite3/package.json`)).find(existsSync) ??
    nodeRequire().resolve("better-sqlite3/package.json");
  const { version }: { version: string } = JSON.parse(readFileSync(manifest, "utf8"));
  const folder = dirname(manifest);
  const shipsBinaries = Number.parseInt(version, 10) >= 13;
  return {
    nativeBinding: shipsBinaries ? shippedBinary(folder) : join(folder, "build/Release/better_sqlite3.node"),
    // The bundle holds the JavaScript of the version that it was built with.
    Database: version === bundledManifest.version ? Bundled : nodeRequire()(folder),
  };
}

function shippedBinary(folder: string): string {
  // Without Node-API 10, loading it is a segmentation fault.
  if (Number(process.versions.napi) < 10) throw new Error("The installed better-sqlite3 needs Node 22.14 or later.");
  const usual = join(folder, `prebuilds/${process.platform}-${process.arch}.node`);
  const hasMusl = ["x86_64", "aarch64"].some((machine) => existsSync(`/lib/ld-musl-${machine}.so.1`));
  return (hasMusl && nodeRequire()(join(folder, "lib/binding.js")).getPrebuildPath()) || usual;
}
