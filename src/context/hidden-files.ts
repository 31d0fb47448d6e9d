import { inFolder, upwardFrom } from "../core/paths.ts";
import { AGENTS, CLAUDE, CLIENT_FILES, CURSOR_RULES } from "./client-files.ts";
import type { ContextFileIndex } from "./file-index.ts";

type Exists = (path: string) => boolean;

/**
 * What a file of dojo's, `name` in `folder`, would keep a client from loading: "CLAUDE.md from Hermes".
 * Every client counts, in use or not, since a teammate's may leave no sign in the repository.
 */
export function hiddenBy(fileIndex: ContextFileIndex, folder: string, name: string): string | undefined {
  // An ignored file stops a new one, but does not remove one that other clones have.
  const isNew = !fileIndex.exists(inFolder(folder, name));
  const exists: Exists = (path) => (isNew || fileIndex.listed.has(path)) && fileIndex.isUsers(path);
  const cursorRules = fileIndex.exists(inFolder(folder, CURSOR_RULES.folder))
    ? fileIndex.namesIn(inFolder(folder, CURSOR_RULES.folder)).filter((rule) => rule.endsWith(CURSOR_RULES.extension))
    : [];
  const hermesOrder = [...CLIENT_FILES.hermes.reads, ...cursorRules.map((rule) => `${CURSOR_RULES.folder}/${rule}`)];
  const hidden = {
    Hermes: outranked(hermesOrder, name, [folder], exists),
    OpenCode: outranked(CLIENT_FILES.opencode.reads, name, upwardFrom(folder), exists),
    "Claude Code": name === CLAUDE ? agentsFileOfClaude(fileIndex, folder, exists) : undefined,
  };
  const [client, path] = Object.entries(hidden).find(([, each]) => each !== undefined) ?? [];
  return client && `${path} from ${client}`;
}

/** The file that wins now, if `name` would come before it. */
function outranked(order: string[], name: string, folders: string[], exists: Exists): string | undefined {
  const rank = order.indexOf(name);
  if (rank < 0) return undefined;
  const first = (names: string[]) =>
    names.flatMap((each) => folders.map((folder) => inFolder(folder, each))).find(exists);
  return first(order.slice(0, rank + 1)) === undefined ? first(order.slice(rank + 1)) : undefined;
}

/** Claude Code reads AGENTS.md files until there is a CLAUDE.md. A new one at the root imports its neighbour. */
function agentsFileOfClaude(fileIndex: ContextFileIndex, folder: string, exists: Exists): string | undefined {
  if (CLIENT_FILES.claude.reads.some(exists)) return undefined;
  if (folder !== "")
    return upwardFrom(folder)
      .map((each) => inFolder(each, AGENTS))
      .find(exists);
  return [...fileIndex.listed].find((path) => path.endsWith(`/${AGENTS}`) && exists(path));
}
