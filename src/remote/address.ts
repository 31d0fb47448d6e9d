import { userSettings, userSettingsPath } from "../config/user.ts";
import { DojoError } from "../core/errors.ts";
import { type Address, parseAddress } from "./queue/connection.ts";

/** A repository has no say in this, since it decides where the user's code is sent. */
export function redisAddress(typed: string | undefined): Address {
  const url = typed ?? (process.env.DOJO_REDIS_URL || userSettings().redis_url);
  if (url !== undefined) return parseAddress(url);
  throw new DojoError(
    "usage",
    "No Redis server was named.",
    `Give its URL with --redis, in DOJO_REDIS_URL, or as \`redis_url\` in ${userSettingsPath()}.`,
  );
}
