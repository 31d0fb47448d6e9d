import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { systemCodeOf } from "../core/errors.ts";
import { ifPresent } from "../core/files.ts";
import { folderOf, inFolder, nameOf } from "../core/paths.ts";
import { escapeRegExp } from "../core/words.ts";
import { INSTRUCTION_NAMES, OVERVIEW, RULE_FORMATS, type RuleFormat, SKILL_FOLDERS } from "./client-files.ts";
import { type ContextFile, parseContextFile } from "./context-file.ts";
import { locate, statsOf } from "./locate.ts";
import { isGenerated } from "./managed-block.ts";

const TELLING = new RegExp(`^\\.|^[^/]*$|/(?:${INSTRUCTION_NAMES.map(escapeRegExp).join("|")})$`);

/** A file that holds a block now. */
export interface ManagedFile {
  file: ContextFile;
  /** The folder whose instructions it is. Undefined for a rule or a skill. */
  folder: string | undefined;
}

/** What a checkout holds. Each file and folder is read once. */
export class ContextFileIndex {
  /** Those of Git's files that can show a client or hold instructions. */
  readonly listed: ReadonlySet<string>;
  /** By the path that links lead to. */
  readonly managed = new Map<string, ManagedFile>();
  readonly #root: string;
  readonly #withProjectFiles = new Set([""]);
  readonly #listings = new Map<string, string[]>();
  readonly #located = new Map<string, string | undefined>();
  readonly #files = new Map<string, ContextFile>();

  constructor(root: string, paths: string[]) {
    this.#root = realpathSync(root);
    const telling: string[] = [];
    let last = "";
    for (const path of paths) {
      if (TELLING.test(path)) telling.push(path);
      // Git lists a folder's files together.
      else if (!last || !path.startsWith(last) || path.includes("/", last.length)) {
        last = `${folderOf(path)}/`;
        addUpward(this.#withProjectFiles, folderOf(path));
      }
    }
    this.listed = new Set(telling.sort());
    for (const path of telling)
      if (!INSTRUCTION_NAMES.includes(nameOf(path)) || this.isUsers(path))
        addUpward(this.#withProjectFiles, folderOf(path));
    const folders = new Set(this.#withProjectFiles);
    for (const path of telling) addUpward(folders, folderOf(path));
    // The disk is asked, since what dojo wrote may be ignored by Git.
    this.#note(OVERVIEW, "");
    for (const folder of [...folders].sort()) {
      const names = this.namesIn(folder);
      for (const name of INSTRUCTION_NAMES)
        if (names.includes(name.split("/")[0] ?? "")) this.#note(inFolder(folder, name), folder);
    }
    for (const path of RULE_FORMATS.flatMap((format) => this.rulesIn(format))) this.#note(path, undefined);
    for (const path of SKILL_FOLDERS.flatMap((folder) => this.skillsIn(folder))) this.#note(path, undefined);
  }

  /** Whether a folder holds files of the project, and is not a tool's, where any Markdown may have a meaning. */
  takesInstructions(folder: string): boolean {
    return this.#withProjectFiles.has(folder) && !/(?:^|\/)\./.test(folder) && this.namesIn(folder).length > 0;
  }

  exists(path: string): boolean {
    const folder = folderOf(path);
    return (folder === "" || this.exists(folder)) && this.namesIn(folder).includes(nameOf(path));
  }

  /** Whether a file exists and is more than dojo's output. */
  isUsers(path: string): boolean {
    if (!this.exists(path)) return false;
    if (!/\.mdc?$/.test(path) || statsOf(join(this.#root, path))?.isSymbolicLink()) return true;
    const file = this.fileAt(path);
    return file === undefined || !isGenerated(file, !INSTRUCTION_NAMES.includes(nameOf(path)));
  }

  /** The file that a path leads to, present or not. Undefined where dojo may not write. */
  fileAt(path: string): ContextFile | undefined {
    const real = cached(this.#located, path, () => locate(this.#root, path));
    if (real === undefined) return undefined;
    const read = () => readFileSync(join(this.#root, real));
    return cached(this.#files, real, () => parseContextFile(real, ifPresent(read)));
  }

  namesIn(folder: string): string[] {
    return cached(this.#listings, folder, () => {
      try {
        return ifPresent(() => readdirSync(join(this.#root, folder))) ?? [];
      } catch (error) {
        if (["ELOOP", "EACCES"].includes(systemCodeOf(error) ?? "")) return [];
        throw error;
      }
    });
  }

  rulesIn({ folder, extension }: RuleFormat): string[] {
    const names = this.namesIn(folder).filter((name) => name.startsWith("dojo") && name.endsWith(extension));
    return names.sort().map((name) => `${folder}/${name}`);
  }

  skillsIn(folder: string): string[] {
    return this.namesIn(folder)
      .toSorted()
      .map((name) => `${folder}/${name}/SKILL.md`);
  }

  #note(path: string, folder: string | undefined): void {
    const file = this.exists(path) ? this.fileAt(path) : undefined;
    if (file?.body !== undefined && !this.managed.has(file.path)) this.managed.set(file.path, { file, folder });
  }
}

export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}

function addUpward(folders: Set<string>, folder: string): void {
  for (let each = folder; !folders.has(each); each = folderOf(each)) folders.add(each);
}
