import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { ifPresent, readText } from "../core/files.ts";
import { expandHome, userConfigFolder } from "../core/home.ts";
import { type GitSetting, readConfig } from "../git/config.ts";
import { linesOf } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import { git } from "../git/run.ts";

/** What a reality's own repository takes over from the user's. */
export interface GitState {
  refs: string;
  /** Each symbolic ref, such as origin/HEAD, with the ref that it names. */
  symbolicRefs: [name: string, target: string][];
  /** The full name of the checkout's branch. Undefined where HEAD is detached. */
  branch: string | undefined;
  config: string;
  /** Changes with any setting that decides which files a checkout writes, or what it writes into them. */
  checkoutKey: string;
  hasAutocrlf: boolean;
  /** The files of attributes that lie outside the tree. */
  attributeFiles: string[];
}

const SHAPES_FILES = /^(?:core\.(?:autocrlf|eol|symlinks|ignorecase|precomposeunicode|attributesfile)$|filter\.)/;
const SPARSE = /^core\.sparsecheckout/;
const PERSONAL = /^(?:user\.(?:name|email)|remote\..+\.(?:url|fetch)|branch\..+\.(?:remote|merge))$/;
const NO_CLEAN_UP: GitSetting[] = [
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];
const SHARED_FILES = ["shallow", "info/exclude", "info/attributes"];

export async function readGitState({ root, gitDir, commonDir, objectFormat }: Repository): Promise<GitState> {
  const [refs, settings] = await Promise.all([
    git(
      [
        "for-each-ref",
        "--format=%(objectname) %(refname) %(symref) %(HEAD)",
        "refs/heads",
        "refs/tags",
        "refs/remotes",
      ],
      {
        cwd: root,
      },
    ),
    readConfig(root),
  ]);
  const listed = linesOf(refs).map((line) => line.split(" "));
  const settingOf = (wanted: string): string | undefined => settings.findLast(([name]) => name === wanted)?.[1];
  const copied = settings.filter(([name]) => SHAPES_FILES.test(name) || PERSONAL.test(name));
  const format: GitSetting[] =
    objectFormat === "sha1"
      ? [["core.repositoryformatversion", "0"]]
      : [
          ["core.repositoryformatversion", "1"],
          ["extensions.objectformat", objectFormat],
        ];
  const shaping = [
    settings.filter(([name]) => SHAPES_FILES.test(name) || SPARSE.test(name)),
    readText(join(gitDir, "info/sparse-checkout")),
    readText(join(commonDir, "info/attributes")),
  ];
  return {
    refs: listed.map(([id, name]) => `${id} ${name}\n`).join(""),
    symbolicRefs: listed.flatMap(([, name = "", target]) => (target ? [[name, target] as [string, string]] : [])),
    branch: listed.find(([, , , mark]) => mark === "*")?.[1],
    config: [...format, ...NO_CLEAN_UP, ...copied, ...settings.flatMap(overruling)].map(configLine).join(""),
    checkoutKey: shortDigest(JSON.stringify(shaping)),
    hasAutocrlf: !/^(?:false|no|off|0|)$/i.test(settingOf("core.autocrlf") ?? ""),
    attributeFiles: [
      join(commonDir, "info/attributes"),
      expandHome(settingOf("core.attributesfile") ?? join(userConfigFolder(), "../git/attributes")),
    ],
  };
}

/** A reality's Git reads the user's global settings too, and these would lead a run to their remotes, hooks or watcher. */
function overruling([name]: GitSetting): GitSetting[] {
  if (/^remote\..+\.url$/.test(name)) return [[name.replace(/url$/, "pushurl"), "/dev/null"]];
  if (/^hook\..+\.command$/.test(name)) return [[name.replace(/command$/, "enabled"), "false"]];
  if (name === "core.hookspath") return [[name, ".git/hooks"]];
  return name === "core.fsmonitor" ? [[name, ""]] : [];
}

/** A remote's URL may hold a token. */
export function withoutRemotes(state: GitState): GitState {
  return { ...state, config: state.config.replace(/^\[(?:remote|branch) .*\n.*\n/gm, "") };
}

export interface PrivateRepository {
  root: string;
  index: string;
  commit: string;
  /** Object folders that it reads and never writes. */
  alternates: readonly string[];
}

/** A throwaway repository: `git stash`, `commit`, `config` and `tag` in a run reach nothing of the user's. */
export function writePrivateRepository(user: Repository, state: GitState, own: PrivateRepository): void {
  const gitDir = join(own.root, ".git");
  for (const folder of ["objects/info", "refs/heads", "info", "hooks"])
    mkdirSync(join(gitDir, folder), { recursive: true });
  const writeRef = (name: string, value: string): void => {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    writeFileSync(join(gitDir, name), `${value}\n`);
  };
  for (const [name, target] of state.symbolicRefs) writeRef(name, `ref: ${target}`);
  writeRef(state.branch ?? "HEAD", own.commit);
  if (state.branch !== undefined) writeRef("HEAD", `ref: ${state.branch}`);
  writeFileSync(join(gitDir, "config"), state.config);
  writeFileSync(join(gitDir, "packed-refs"), state.refs);
  writeFileSync(join(gitDir, "objects/info/alternates"), own.alternates.map((path) => `${path}\n`).join(""));
  copyFileSync(own.index, join(gitDir, "index"));
  for (const name of SHARED_FILES) ifPresent(() => copyFileSync(join(user.commonDir, name), join(gitDir, name)));
}

function configLine([name, value]: GitSetting): string {
  const [, section, subsection, key] = /^([^.]+)(?:\.(.+))?\.([^.]+)$/.exec(name) ?? [];
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${key} = ${quoted(value)}\n`;
}
