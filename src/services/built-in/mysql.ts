import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "../../shell/quote.ts";
import type { ServerType } from "./server.ts";

// --no-defaults comes first in each call, since the machine's own option files lead to its real data folder.

const SHARED = [
  ...['--datadir="$DATA"', "--skip-name-resolve", "--skip-log-bin", "--character-set-server=utf8mb4"],
  ...["--innodb-buffer-pool-size=64M", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"],
  // Each of these slows a start or a stop.
  ...["--performance-schema=0", "--innodb-use-native-aio=0"],
  '$([ "$(id -u)" != 0 ] || echo --user=root)',
];
/** The log is small because the data folder is copied for each run. */
const FOR_MARIADB = ["--innodb-log-file-size=8M"];
const FOR_MYSQL = ["--loose-innodb-redo-log-capacity=16M", "--loose-mysqlx=0", "--innodb-flush-method=nosync"];
const INSTALLERS = ["../bin/mariadb-install-db", "../bin/mysql_install_db", "../scripts/mariadb-install-db"];

const describe: ServerType["describe"] = (program, banner) => {
  const isMariaDb = /mariadb/i.test(banner);
  const options = [...SHARED, ...(isMariaDb ? FOR_MARIADB : FOR_MYSQL)].join(" ");
  const installer = INSTALLERS.map((path) => join(dirname(program), path)).find(existsSync) ?? "mariadb-install-db";
  return {
    kind: "mysql",
    initialize: isMariaDb
      ? // Its installer splits a path at spaces.
        `cd "$DATA" && ${quote(installer)} --no-defaults --skip-test-db --auth-root-authentication-method=normal ${options} --datadir=./`
      : `${quote(program)} --no-defaults --initialize-insecure ${options}`,
    addAccounts: 'cat >"$DATA/accounts.sql"',
    accountsSql: ({ databases, users, password }) =>
      [
        "DROP USER IF EXISTS root@'127.0.0.1', root@'::1'",
        ...users.flatMap((user) => [
          `CREATE USER IF NOT EXISTS '${user}'@'%' IDENTIFIED BY '${password}'`,
          `GRANT ALL ON *.* TO '${user}'@'%' WITH GRANT OPTION`,
        ]),
        ...databases.map((name) => `CREATE DATABASE IF NOT EXISTS \`${name}\``),
      ].join(";\n"),
    // A socket's path must be short, so it is given from the data folder.
    start: `exec ${quote(program)} --no-defaults ${options} --init-file="$DATA/accounts.sql" --tmpdir="$DATA" --pid-file=server.pid --socket=server.sock --bind-address=127.0.0.1 --port=$PORT`,
    readyLine: "ready for connections",
  };
};

export const mysql: ServerType = {
  programs: ["mysqld", "mariadbd"],
  packages: ["default-mysql-server", "mysql", "mysql-server"],
  describe,
};

export const mariadb: ServerType = {
  programs: ["mariadbd", "mysqld"],
  packages: ["mariadb-server", "mariadb", "mysql-server"],
  describe,
};
