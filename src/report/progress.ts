import { formatDuration } from "../core/duration.ts";
import type { Progress } from "../core/result.ts";
import { isTerminal, painterFor } from "./paint.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const HEARTBEAT_MS = 10_000;

export interface ProgressDisplay {
  update(progress: Progress): void;
  /** Clears the line until the next update. */
  pause(): void;
  stop(): void;
}

/** On a terminal, one live line. Elsewhere a plain line now and then, so that a quick trial prints none. */
export async function showProgress(stream: NodeJS.WriteStream): Promise<ProgressDisplay> {
  const startedAt = Date.now();
  let latest = { progress: { activity: "starting" } as Progress, at: startedAt };
  let paused = false;
  const line = (): string => describeProgress(latest.progress, Date.now() - startedAt, Date.now() - latest.at);
  const update = (progress: Progress): void => {
    latest = { progress, at: Date.now() };
    paused = false;
  };
  if (!isTerminal(stream)) {
    const timer = setInterval(() => paused || stream.write(`dojo: ${line()}\n`), HEARTBEAT_MS);
    return {
      update,
      pause: () => {
        paused = true;
      },
      stop: () => clearInterval(timer),
    };
  }
  const { createLogUpdate } = await import("log-update");
  const draw = createLogUpdate(stream, { showCursor: true });
  const paint = painterFor(stream);
  let frame = 0;
  const timer = setInterval(
    () => paused || draw(`${paint("cyan", FRAMES.charAt(frame++ % FRAMES.length))} ${line()}`),
    FRAME_MS,
  );
  return {
    update,
    pause: () => {
      paused = true;
      draw.clear();
    },
    stop: () => {
      clearInterval(timer);
      draw.clear();
    },
  };
}

export function describeProgress({ activity, remainingMs }: Progress, elapsedMs: number, ageMs: number): string {
  const wholeSeconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
  const left =
    remainingMs === undefined || remainingMs < ageMs ? "" : `, about ${wholeSeconds(remainingMs - ageMs)} left`;
  return `${activity} (${wholeSeconds(elapsedMs)}${left})`;
}
