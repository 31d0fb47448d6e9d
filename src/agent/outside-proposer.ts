import { CLIENT_KINDS } from "../clients/index.ts";
import { CLIENTS } from "../core/clients.ts";
import { DojoError } from "../core/errors.ts";
import { lastLines } from "../core/words.ts";
import type { Proposer } from "./proposer.ts";

const GIVING_UP = /^\s*DOJO_GIVE_UP\b:?(.*)$/m;
const WATCH_MS = 2000;

/** A client by its name, or any shell line. It runs in the reality with the prompt on its standard input. */
export function outsideProposer(agent: string): Proposer {
  const client = CLIENTS.find((name) => name === agent);
  const line = client ? CLIENT_KINDS[client].headless : agent;
  return {
    givingUp: "end with a line that starts with DOJO_GIVE_UP: and gives the reason",
    async work({ prompt, reality, budget, signal, checkpoints }) {
      const watch = setInterval(checkpoints.touched, WATCH_MS);
      try {
        const { exitCode, timedOut, output: log } = await reality.runAgent(line, prompt, budget.left.timeMs);
        if ((exitCode === 126 || exitCode === 127) && (await reality.snapshot()) === reality.start)
          throw new DojoError(
            "command_not_found",
            `The agent \`${line}\` could not be run:\n${lastLines(log, 3)}`,
            `Install it, or name one of ${CLIENTS.join(", ")}.`,
          );
        const reason = GIVING_UP.exec(log)?.[1]?.trim();
        const stop = signal.aborted
          ? "interrupted"
          : timedOut
            ? "time"
            : reason !== undefined
              ? "gave_up"
              : exitCode === 0
                ? "done"
                : "failed";
        return { stop, said: reason ?? lastLines(log, 6).slice(-1000), log };
      } finally {
        clearInterval(watch);
      }
    },
  };
}
