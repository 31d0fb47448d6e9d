/**
 * The shell script that stands between Dojo and a command, as `sh -c SUPERVISOR dojo MARK COMMAND...`.
 *
 * Descriptor 3 is a control pipe to Dojo. The command's exit code goes up it. The first line that comes down, or its end
 * when Dojo is killed, makes the watchdog end every process whose environment holds MARK: that finds daemons that left
 * the process group. The second ends the group itself, after Dojo has read the last of the output.
 *
 * `cat` gives the command a real pipe. Node's own are sockets, on which opening /dev/stderr fails.
 */
export const SUPERVISOR = `
dojo_mark=$1; shift
marked() {
  if [ -d /proc/self ]; then grep -ls "$dojo_mark=" /proc/[0-9]*/environ
  else ps -axEww -o pid= -o command= | awk -v mark="$dojo_mark" 'index($0, mark "=") { print $1 }'
  fi
}
(
  trap '' TERM INT HUP PIPE
  read -r _ <&3
  for _ in 1 2 3 4 5; do
    found=$(marked)
    [ -n "$found" ] || break
    for entry in $found; do entry=\${entry#/proc/}; kill -KILL "\${entry%/*}"; done
  done
  echo swept >&3
  read -r _ <&3
  kill -KILL 0
) >/dev/null 2>&1 &
trap : TERM INT HUP
{
  trap : TERM INT HUP
  (export "$dojo_mark=1"; exec "$@" 2>&1 3<&-)
  echo "exit $?" >&3
} | (trap '' TERM INT HUP; exec cat 3<&-)
`;
