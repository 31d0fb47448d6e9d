import { dirname } from "node:path";
import { diskFull, isFull } from "../core/disk.ts";
import { DojoError, messageOf, systemCodeOf } from "../core/errors.ts";

export const IF_DAMAGED =
  "Move it aside with its -wal and -shm files. Dojo starts a new one, and `dojo sync` brings back the lessons that were shared.";

export const DAMAGED_VALUE = "SQLITE_CORRUPT_VALUE";

/** A failure of SQLite or of a stored value, as one that names the store and its remedy. Any other stays as it is. */
export function explainStoreFault(error: unknown, path: string): unknown {
  const code = systemCodeOf(error) ?? "";
  const fault = (what: string, hint: string): DojoError =>
    new DojoError("store", `The store ${path} ${what}: ${messageOf(error)}.`, hint);
  const isBadJson = code === "SQLITE_ERROR" && messageOf(error) === "malformed JSON";
  if (/^SQLITE_(?:BUSY|LOCKED|PROTOCOL)/.test(code))
    return fault("is held by another process", "End that process or let it finish, then run the same command again.");
  if (/^(?:SQLITE_(?:CORRUPT|NOTADB|IOERR_SHORT_READ)|Z_(?:DATA|BUF)_ERROR)/.test(code) || isBadJson)
    return fault("is damaged", IF_DAMAGED);
  if (!code.startsWith("SQLITE_")) return error;
  if (code === "SQLITE_FULL" || isFull(dirname(path))) return diskFull(path);
  return fault("cannot be used", "Check that it and its folder can be written; `dojo doctor` may tell more.");
}
