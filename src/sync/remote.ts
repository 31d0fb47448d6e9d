import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { DojoError } from "../core/errors.ts";
import { listSome } from "../core/words.ts";

export const LESSONS_REF = "refs/hardknock/lessons";
export const OTHER_REMOTES = "refs/hardknock/remotes";

export type GitConfig = ReadonlyMap<string, string>;

export interface Remote {
  /** What Git is given: a remote's name, a URL or an absolute path. */
  target: string;
  /** Safe to print and to store. */
  name: string;
  key: string;
  /** It is where this repository came from. */
  isOwn: boolean;
  /** Where its lessons are fetched to. */
  ref: string;
}

/** The repository's own remote is `origin`, or its only one. */
export function chooseRemote(config: GitConfig, cwd: string, root: string, typed: string | undefined): Remote {
  const names = [...config.keys()].flatMap((name) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []);
  const own = names.includes("origin") ? "origin" : names.length === 1 ? names[0] : undefined;
  const chosen = typed ?? own;
  if (chosen === undefined) {
    throw names.length === 0
      ? new DojoError("usage", "This repository has no remote.", "Name a URL or a path: dojo sync URL --push")
      : new DojoError("usage", `No remote is named origin.`, `Name one of ${listSome(names)}, with --push to send.`);
  }
  if (chosen.startsWith("-") || !(names.includes(chosen) || chosen.includes(":") || existsSync(resolve(cwd, chosen)))) {
    const hint = names.length === 0 ? "Give a URL or a path." : `The remotes are ${listSome(names)}.`;
    throw new DojoError("usage", `"${chosen}" is no remote, URL or repository.`, hint);
  }
  const placeOf = (name: string): string => {
    const url = config.get(`remote.${name}.url`);
    const location = url ?? name;
    return withoutCredentials(/^[^/]+:/.test(location) ? location : resolve(url ? root : cwd, location)).replace(
      /\/+$/,
      "",
    );
  };
  const place = placeOf(chosen);
  const isOwn = own !== undefined && placeOf(own) === place;
  const key = shortDigest(place);
  return {
    target: names.includes(chosen) || /^[^/]+:/.test(chosen) ? chosen : place,
    name: withoutCredentials(chosen),
    key,
    isOwn,
    ref: isOwn ? LESSONS_REF : `${OTHER_REMOTES}/${key}`,
  };
}

export function withoutCredentials(text: string): string {
  return text.replace(/\b(https?:\/\/)[^/\s]*@/g, "$1");
}
