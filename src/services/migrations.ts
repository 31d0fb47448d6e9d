import { folderOf, inFolder, isProse, upwardFrom } from "../core/paths.ts";
import type { TreeFiles } from "../git/reader.ts";
import { type Address, kindOf } from "./addresses.ts";

/** The folders of Alembic, Django, Prisma, Rails, Knex, Flyway, Liquibase and Drizzle, and Flyway's names anywhere. */
const MIGRATION =
  /(?:^|\/)(?:migrations?|db\/(?:\w+_)?migrate|db\/changelog|alembic|drizzle)\/|(?:^|\/)(?:[VU]\d[\d._]*|R)__[^/]+\.sql$|(?:^|\/)(?:schema\.prisma|db\/schema\.rb|db\/structure\.sql)$/i;
const DOCUMENT = /^docs?\/|\.(?:mdx|txt|html|png|svg)$/;
/** Alembic's folder can have any name. */
const MAYBE_ALEMBIC = /(?:^|\/)versions\/[^/]+\.py$/;

export function mayBeMigration(path: string): boolean {
  return (MIGRATION.test(path) || MAYBE_ALEMBIC.test(path)) && !isProse(path) && !DOCUMENT.test(path);
}

export async function isMigration(path: string, files: TreeFiles): Promise<boolean> {
  if (!mayBeMigration(path)) return false;
  return MIGRATION.test(path) || (await files.id(inFolder(folderOf(folderOf(path)), "env.py"))) !== undefined;
}

/** A tool's settings that name a database on a server. */
export interface ToolDatabase {
  path: string;
  kind: Address["kind"];
  /** The tool may take its address from variables instead. */
  readsVariables: boolean;
}

const READS_VARIABLES = /\benv\b|environ|getenv|dj_database_url|set_main_option|\bsettings\b|\bconfig\(|%\(\w+\)s/i;
/** Each pattern finds the name of a driver. */
const TOOL_SETTINGS: [names: string[], driver: RegExp][] = [
  [["config/database.yml"], /^test:\n(?:[ \t].*\n|\n)*?[ \t]+adapter:\s*["']?(\w+)/m],
  [["config/database.yml"], /^\s*adapter:\s*["']?(\w+)/m],
  [["js", "ts", "cjs", "mjs"].map((end) => `knexfile.${end}`), /\btest\b["']?\s*:\s*\{\s*client:\s*["']([\w-]+)/],
  [["js", "ts", "cjs", "mjs"].map((end) => `knexfile.${end}`), /\bclient:\s*["']([\w-]+)/],
  [["schema.prisma", "prisma/schema.prisma"], /^datasource[^}]*?\burl\s*=\s*"(\w+)/m],
  [["flyway.conf", "conf/flyway.conf", "flyway.toml"], /^(?:flyway\.)?url\s*=\s*"?jdbc:(\w+)/m],
];
const DJANGO_ENGINE = /^[^#\n]*["']ENGINE["']\s*:\s*["'][\w.]*\.(\w+)["']/gm;

/** Looks in the folders above a migration. `lines` are the command's, which may name Django's settings. */
export async function toolDatabases(migration: string, files: TreeFiles, lines: string): Promise<ToolDatabase[]> {
  const found = new Map<string, ToolDatabase | undefined>();
  const note = (path: string, driver: string, readsVariables: boolean): void => {
    const kind = kindOf(driver);
    if (!found.has(path)) found.set(path, kind && { path, kind, readsVariables });
  };
  const alembic = await alembicSettings(migration, files);
  if (alembic) note(alembic.path, alembic.url, alembic.readsVariables);
  for (const folder of upwardFrom(folderOf(migration))) {
    for (const [names, pattern] of TOOL_SETTINGS)
      for (const path of names.map((name) => inFolder(folder, name))) {
        const text = (await files.text(path)) ?? "";
        const [, driver] = pattern.exec(text) ?? [];
        // Rails puts DATABASE_URL before its file.
        if (driver) note(path, driver, path.endsWith(".yml") || READS_VARIABLES.test(text));
      }
    const django = await djangoSettings(folder, files, lines);
    const engines = [...(django?.text.matchAll(DJANGO_ENGINE) ?? [])].map(([, engine = ""]) => engine);
    // Settings that also name SQLite usually choose it for tests.
    if (django && engines[0] && !engines.includes("sqlite3"))
      note(django.path, engines[0], READS_VARIABLES.test(django.text.slice(django.text.indexOf("DATABASES"))));
  }
  return [...found.values()].filter((each) => each !== undefined);
}

/** The address in alembic.ini, as a variable, unless Alembic's script may put another in its place. */
export async function fixedAlembicUrl(migration: string, files: TreeFiles): Promise<Record<string, string>> {
  const alembic = await alembicSettings(migration, files);
  return alembic?.readsVariables === false ? { [alembic.path]: alembic.url } : {};
}

async function alembicSettings(migration: string, files: TreeFiles) {
  const nearest = async (name: string) => {
    const paths = upwardFrom(folderOf(migration)).map((folder) => inFolder(folder, name));
    const texts = await Promise.all(paths.map(files.text));
    return paths.map((path, at) => ({ path, text: texts[at] })).find(({ text }) => text !== undefined);
  };
  const [settings, script] = [await nearest("alembic.ini"), await nearest("env.py")];
  const [, url] = /^sqlalchemy\.url\s*=\s*(\S+)/m.exec(settings?.text ?? "") ?? [];
  if (settings === undefined || url === undefined) return undefined;
  // The script that Alembic generates speaks of itself and of settings in its comments.
  const code = script?.text?.replace(/"""[\s\S]*?"""|#.*/g, "");
  return { path: settings.path, url, readsVariables: READS_VARIABLES.test(`${url} ${code}`) };
}

async function djangoSettings(folder: string, files: TreeFiles, lines: string) {
  const manage = await files.text(inFolder(folder, "manage.py"));
  if (manage === undefined) return undefined;
  const pytest = ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"].map((name) => inFolder(folder, name));
  const text = [lines, ...(await Promise.all(pytest.map(files.text))), manage].join("\n");
  const [, module = ""] = /(?:DJANGO_SETTINGS_MODULE|--settings|--ds)\W+([\w.]+)/.exec(text) ?? [];
  const base = inFolder(folder, module.replaceAll(".", "/"));
  for (const path of [`${base}.py`, `${base}/__init__.py`, inFolder(folderOf(base), "base.py"), `${base}/base.py`]) {
    const settings = await files.text(path);
    if (settings?.includes("DATABASES")) return { path, text: settings };
  }
  return undefined;
}
