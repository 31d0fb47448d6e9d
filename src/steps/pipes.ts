import type { CommandNode, Pipeline } from "unbash";

/** These pass on what they read, or a part of it. */
const PASSES_ON = /^(?:tail|head|tee|cat|less|more)$/;
/** These choose among the lines or reshape them. A command may mean their exit code as its result. */
const SIFTS = /^(?:[ef]?grep|rg|sed|awk|cut|sort|uniq|tr|wc)$/;
const QUIET = /^(?:-[a-zA-Z]*q|--quiet$|--silent$)/;

/** What the later commands of a pipeline do with the output of its first. */
export interface Consumers {
  /** `shows` only displays it, `sifts` searches it too, and `judges` may fail on purpose, as `diff` does. */
  role: "shows" | "sifts" | "judges";
  /** A later step may read what they wrote. */
  writesFiles: boolean;
}

export function consumersOf({ commands }: Pipeline): Consumers {
  const later = commands.slice(1);
  const roles = later.map(roleOf);
  return {
    role: roles.includes("judges") ? "judges" : roles.includes("sifts") ? "sifts" : "shows",
    writesFiles: later.some(
      (node) => node.type !== "Command" || node.name?.value === "tee" || node.redirects.length > 0,
    ),
  };
}

function roleOf(node: CommandNode): Consumers["role"] {
  if (node.type !== "Command") return "judges";
  const name = node.name?.value ?? "";
  if (PASSES_ON.test(name)) return "shows";
  return SIFTS.test(name) && !node.args.some(({ text }) => QUIET.test(text)) ? "sifts" : "judges";
}
