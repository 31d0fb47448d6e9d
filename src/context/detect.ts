import type { Client } from "../core/clients.ts";
import { textOf } from "../core/files.ts";
import type { ContextFileIndex } from "./file-index.ts";
import { AGENTS, READERS, type Reader } from "./readers.ts";

const GEMINI_SETTINGS = ".gemini/settings.json";

export type ClientInUse = Reader & { name: Client };

/** Only files that every clone has can show a client, and never dojo's own, which would keep it in use for ever. */
export function clientsInUse(survey: ContextFileIndex, chosen: Client[] | undefined): ClientInUse[] {
  const paths = [...survey.listed];
  return (Object.keys(READERS) as Client[])
    .filter(
      (name) => chosen?.includes(name) ?? paths.some((path) => READERS[name].signs.test(path) && survey.isUsers(path)),
    )
    .map((name) => ({ name, ...READERS[name], ...(name === "gemini" ? geminiNames(survey) : {}) }));
}

/** A project can tell Gemini to load AGENTS.md, beside or in place of its own file. */
function geminiNames(survey: ContextFileIndex): Partial<Reader> {
  const bytes = survey.listed.has(GEMINI_SETTINGS) ? survey.pageAt(GEMINI_SETTINGS)?.bytes : undefined;
  // The file may hold comments, so it is not always JSON.
  const setting = /^(?!\s*\/\/).*"fileName"\s*:\s*(\[[^\]]*\]|"[^"]*")/m.exec(bytes ? textOf(bytes) : "")?.[1] ?? "";
  const names = [AGENTS, ...READERS.gemini.reads].filter((name) => setting.includes(`"${name}"`));
  return names.length > 0 ? { reads: names, creates: names } : {};
}
