import { expect, test } from "vitest";
import { isMigration, toolDatabases } from "../../src/services/migrations.ts";

const treeOf = (files) => ({ text: async (path) => files[path], id: async (path) => files[path] });

test.each([
  ["alembic/versions/1_add.py", true],
  ["schema/versions/1_add.py", true],
  ["shop/migrations/0002_add.py", true],
  ["prisma/migrations/2024_add/migration.sql", true],
  ["db/migrate/2024_add.rb", true],
  ["sql/V2__add.sql", true],
  ["api/versions/v2.py", false],
  ["migrations/README.md", false],
  ["docs/migration/v2.js", false],
])("%s is a migration: %s", async (path, expected) => {
  expect(await isMigration(path, treeOf({ "schema/env.py": "x" }))).toBe(expected);
});

const MANAGE = { "manage.py": 'setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")' };
const engine = (name, more = "") => `DATABASES = {"default": {"ENGINE": "django.db.backends.${name}"${more}}}`;
const ALEMBIC = { "alembic.ini": "sqlalchemy.url = postgresql://localhost/shop" };

test.each([
  [{ ...ALEMBIC, "m/env.py": "engine_from_config(section)" }, ["postgres", false]],
  [{ ...ALEMBIC, "m/env.py": 'os.environ["DATABASE_URL"]' }, ["postgres", true]],
  [{ "alembic.ini": "sqlalchemy.url = driver://user:pass@localhost/dbname" }, undefined],
  [{ "config/database.yml": "default: &default\n  adapter: mysql2\ntest:\n  <<: *default\n" }, ["mysql", true]],
  [{ "config/database.yml": "production:\n  adapter: postgresql\ntest:\n  adapter: sqlite3\n" }, undefined],
  [{ "knexfile.js": "module.exports = { client: 'pg', connection: { host: 'localhost' } }" }, ["postgres", false]],
  [{ "knexfile.js": "({ production: { client: 'pg' }, test: { client: 'sqlite3' } })" }, undefined],
  [{ "prisma/schema.prisma": 'datasource db {\n  url = "mysql://localhost/shop"\n}' }, ["mysql", false]],
  [{ "flyway.conf": "flyway.url=jdbc:postgresql://localhost/shop" }, ["postgres", false]],
  [{ ...MANAGE, "shop/settings.py": engine("postgresql", ', "PORT": os.getenv("DB_PORT")') }, ["postgres", true]],
  [{ ...MANAGE, "shop/settings.py": engine("sqlite3") }, undefined],
])("the settings %j name the server %j", async (files, expected) => {
  const found = await toolDatabases("m/versions/1.py", treeOf(files), "");
  expect(found.map(({ kind, readsVariables }) => [kind, readsVariables])).toEqual(expected ? [expected] : []);
});
