import type { Client } from "../core/clients.ts";
import { textOf } from "../core/files.ts";
import { AGENTS, CLIENT_FILES, type ClientFiles } from "./client-files.ts";
import type { ContextFileIndex } from "./file-index.ts";

const GEMINI_SETTINGS = ".gemini/settings.json";

export type ClientInUse = ClientFiles & { name: Client };

/** Only files that every clone has can show a client, and never dojo's own, which would keep it in use for ever. */
export function clientsInUse(fileIndex: ContextFileIndex, chosen: Client[] | undefined): ClientInUse[] {
  const paths = [...fileIndex.listed];
  return (Object.keys(CLIENT_FILES) as Client[])
    .filter(
      (name) =>
        chosen?.includes(name) ?? paths.some((path) => CLIENT_FILES[name].signs.test(path) && fileIndex.isUsers(path)),
    )
    .map((name) => ({ name, ...CLIENT_FILES[name], ...(name === "gemini" ? geminiNames(fileIndex) : {}) }));
}

/** A project can tell Gemini to load AGENTS.md, beside or in place of its own file. */
function geminiNames(fileIndex: ContextFileIndex): Partial<ClientFiles> {
  const bytes = fileIndex.listed.has(GEMINI_SETTINGS) ? fileIndex.fileAt(GEMINI_SETTINGS)?.bytes : undefined;
  // The file may hold comments, so it is not always JSON.
  const setting = /^(?!\s*\/\/).*"fileName"\s*:\s*(\[[^\]]*\]|"[^"]*")/m.exec(bytes ? textOf(bytes) : "")?.[1] ?? "";
  const names = [AGENTS, ...CLIENT_FILES.gemini.reads].filter((name) => setting.includes(`"${name}"`));
  return names.length > 0 ? { reads: names, creates: names } : {};
}
