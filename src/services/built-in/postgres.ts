import { dirname, join } from "node:path";
import { quote } from "../../shell/quote.ts";
import type { ServerType } from "./server.ts";

/**
 * PostgreSQL refuses to run as root, and leaves processes and shared memory behind when it is killed. Namespaces cure
 * both, since a user who is not mapped there appears as nobody. Without them root becomes nobody, keeping its access to
 * the cache, and the one segment of shared memory is marked so that it goes when the last process does.
 */
const CONFINED = `
namespaces="unshare -U --ipc --pid --fork --kill-child"
release_memory() {
  for _ in $(seq 500); do
    set -- $(sed -n 7p "$DATA/postmaster.pid")
    [ -z "$2" ] || exec ipcrm -m "$2"
    sleep 0.01
  done
}
confined() {
  if $namespaces test -w "$DATA" 2>/dev/null; then $namespaces "$@"; return; fi
  [ -z "$PORT" ] || release_memory >/dev/null 2>&1 &
  [ "$(id -u)" = 0 ] || { "$@"; return; }
  chown 65534 "$DATA" && setpriv --reuid=65534 --regid=65534 --clear-groups --securebits=+no_setuid_fixup \\
    --inh-caps=+dac_override --ambient-caps=+dac_override "$@"
}
export LC_ALL=C; cd "$DATA"; rm -f postmaster.pid`;

const SETTINGS = [
  ...["fsync=off", "synchronous_commit=off", "full_page_writes=off", "lc_messages=C", "timezone=UTC"],
  // The default would leave files in /dev/shm.
  "dynamic_shared_memory_type=mmap",
];
/** The usual Docker image sorts text by the first. */
const LOCALES = "en_US.UTF-8 C.UTF-8 C";
const FIRST_TO_CHECK_CLIENTS = 14;

export const postgres: ServerType = {
  programs: ["postgres"],
  packages: ["postgresql", "postgresql", "postgresql"],
  describe(program, banner) {
    // With this, a query that never ends stops once its client has gone.
    const checksClients = Number(/\d+/.exec(banner)?.[0]) >= FIRST_TO_CHECK_CLIENTS;
    const settings = [...SETTINGS, ...(checksClients ? ["client_connection_check_interval=500"] : [])];
    const options = `-D "$DATA" ${SETTINGS.map((setting) => `-c ${setting}`).join(" ")}`;
    const initdb = `${quote(join(dirname(program), "initdb"))} -D "$DATA" -U postgres -A trust -E UTF8 --no-sync --wal-segsize=1`;
    return {
      kind: "postgres",
      initialize: `${CONFINED}
        for locale in ${LOCALES}; do confined ${initdb} --locale=$locale && break; done
        [ -e PG_VERSION ] || exit
        printf 'host %s all 127.0.0.1/32 scram-sha-256\\n' all replication >pg_hba.conf`,
      addAccounts: `${CONFINED}
        confined ${quote(program)} --single ${options} -c exit_on_error=on -c password_encryption=scram-sha-256 postgres`,
      accountsSql: ({ databases, users, password }) =>
        [
          `ALTER ROLE postgres PASSWORD '${password}'`,
          ...users.flatMap((user) =>
            user === "postgres" ? [] : `CREATE ROLE "${user}" SUPERUSER LOGIN PASSWORD '${password}'`,
          ),
          ...databases.flatMap((name) => (/^(?:postgres|template[01])$/.test(name) ? [] : `CREATE DATABASE "${name}"`)),
        ].join(";\n"),
      start: `${CONFINED}
        confined ${quote(program)} -D "$DATA" -c ${settings.join(" -c ")} -h 127.0.0.1 -p $PORT -k ''`,
      readyLine: "database system is ready to accept connections",
    };
  },
};
