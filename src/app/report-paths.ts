import { homedir, userInfo } from "node:os";
import { basename, resolve } from "node:path";
import { realPathOf } from "../core/files.ts";
import { escapeRegExp } from "../core/words.ts";
import { mainCheckoutOf, type Repository } from "../git/repository.ts";
import { maskDiff } from "../process/mask-diff.ts";
import { replaceSpans, type Span } from "../process/spans.ts";
import { cacheFolder } from "../reality/cache.ts";
import { poolOf } from "../reality/pool.ts";
import type { Report } from "../report/page-data.ts";

/** In a diff, `.` and `~` could pass for the code's own text. */
const LABELS = {
  text: { checkout: ".", home: "~", cache: "[cache]" },
  diff: { checkout: "[checkout]", home: "[home]", cache: "[cache]" },
};
type Folder = keyof typeof LABELS.text;

/** The page never shows a binary file's encoded content, and no mask can reach into it. */
const BINARY_CONTENT = /(?<=\nGIT binary patch\n)(?:(?!diff --git )[^\n]*\n)*/g;

/** Other absolute paths stay as they are, since a command or a diff that was reworded would be false evidence. */
export function withoutOwnFolders(report: Report, repository: Repository): Report {
  const patterns = patternsOf(repository);
  const find = (text: string, labels: Record<Folder, string>): Span[] =>
    patterns.flatMap(([folder, pattern]) =>
      [...text.matchAll(pattern)].map(({ index, 0: path }) => ({
        start: index,
        end: index + path.length,
        label: labels[folder],
      })),
    );
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (typeof value !== "string" || !value.includes("/")) return value;
    if (key !== "diff" && key !== "testEdit") return replaceSpans(value, find(value, LABELS.text));
    const diff = value.replace(BINARY_CONTENT, "");
    return maskDiff(diff, find(diff, LABELS.diff));
  });
}

function patternsOf(repository: Repository): [Folder, RegExp][] {
  const pool = basename(poolOf("/", repository));
  return [
    ["checkout", patternOf([repository.root, mainCheckoutOf(repository) ?? repository.root])],
    ["home", patternOf([homedir(), accountHome()])],
    ["cache", patternOf([cacheFolder()])],
    // The cache may have been elsewhere when the trial ran, or on a worker.
    ["cache", new RegExp(`(?<![\\w.~/@%])[.~/][\\w.~/@+%-]{0,300}?/(?:dojo/[0-9a-f]{12}|${pool})(?!\\w)`, "g")],
  ];
}

function patternOf(folders: readonly string[]): RegExp {
  const spellings = folders
    .filter((folder) => folder.startsWith("/"))
    .flatMap((folder) => [resolve(folder), realPathOf(resolve(folder))])
    .filter((path) => path !== "/")
    .flatMap((path) => [path, encodeURI(path)])
    .sort((a, b) => b.length - a.length);
  const paths = spellings.map(escapeRegExp).join("|") || "(?!)";
  return new RegExp(`(?:(?<![\\w.~])|(?<=\\s-[A-Za-z]|\\\\[nrt]|\\.\\.))(?:${paths})(?!\\.?[\\w-])`, "g");
}

/** `HOME` may name another folder, while programs that ask the system still print this one. */
function accountHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    // A container's user may have no entry.
    return "";
  }
}
