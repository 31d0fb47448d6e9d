import { listReflexes, type ReflexView, switchReflex, testReflexes } from "../../app/reflexes.ts";
import { lessonLabel } from "../../core/lesson.ts";
import { count } from "../../core/words.ts";
import { oneLine, type Paint } from "../../report/paint.ts";
import { decisionOf } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const STYLES = { armed: "green", advises: "cyan", unarmed: "yellow" } as const;

export async function list(flags: Flags): Promise<number> {
  print(
    flags,
    await listReflexes(process.cwd()),
    (views, paint) => render(views, paint) || "No proven lesson has a reflex yet.",
  );
  return 0;
}

export async function test(flags: Flags): Promise<number> {
  const views = await testReflexes(process.cwd(), flags.line("command"));
  print(flags, views, (_, paint) => render(views, paint) || "No armed reflex matches.");
  return views.some(({ state }) => state === "armed") ? 1 : 0;
}

export async function arm(flags: Flags): Promise<number> {
  const view = await switchReflex(await decisionOf(flags), true);
  print(flags, view, (_, paint) => render([view], paint));
  return view.armed ? 0 : 1;
}

export async function disarm(flags: Flags): Promise<number> {
  print(flags, await switchReflex(await decisionOf(flags), false), (view, paint) => render([view], paint));
  return 0;
}

function render(views: readonly ReflexView[], paint: Paint): string {
  const lines = views.map(({ id, state, avoid, prefer, trigger, obstacle, firings }) => {
    const subject = trigger ? `${trigger.code} in ${trigger.file}` : `${avoid} -> ${prefer}`;
    return `${lessonLabel(id)}  ${paint(STYLES[state], state.padEnd(7))}  ${oneLine(subject)}  ${paint("dim", oneLine(`(${obstacle ?? `fired ${count(firings, "time")}`})`))}`;
  });
  return lines.join("\n");
}
