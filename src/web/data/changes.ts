import { useEffect, useState } from "preact/hooks";
import { outcomeOf, type Problem, request, STOPPED } from "./api.ts";

/** A view makes up to four requests, so several windows together stay under the Bridge's 1,200 a minute. */
const LEAST_GAP_MS = 1000;
const RETRY_MS = 2000;

const listeners = new Set<() => void>();
let refreshedAt = performance.now();
let isDue = false;

/** Returns the function that stops listening. */
export function onRefresh(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Has every view read its data again. */
export function refresh(): void {
  refreshedAt = performance.now();
  for (const listener of listeners) listener();
}

export function refreshSoon(): void {
  if (isDue || document.hidden) return;
  isDue = true;
  setTimeout(
    () => {
      isDue = false;
      refresh();
    },
    refreshedAt + LEAST_GAP_MS - performance.now(),
  );
}

/** Follows the store, and gives the reason while it cannot. A hidden tab lets go, since a browser allows a host six connections. */
export function useChanges(): Problem | undefined {
  const [problem, setProblem] = useState<Problem>();
  useEffect(() => {
    let following = new AbortController();
    const restart = (): void => {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(following.signal, setProblem);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    // An edit of the checkout makes a lesson stale, and the store does not change.
    addEventListener("focus", refreshSoon);
    return () => {
      following.abort();
      document.removeEventListener("visibilitychange", restart);
      removeEventListener("focus", refreshSoon);
    };
  }, []);
  return problem;
}

async function follow(signal: AbortSignal, tell: (problem: Problem | undefined) => void): Promise<void> {
  while (!signal.aborted) {
    const problem = await listen(signal, () => tell(undefined)).catch(() => STOPPED);
    if (signal.aborted) return;
    tell(problem);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Resolves with the reason that it ended. EventSource could not send the token in a header. */
async function listen(signal: AbortSignal, onOpen: () => void): Promise<Problem | undefined> {
  const response = await request("events", { signal });
  if (!response.ok) return (await outcomeOf(response)).problem;
  onOpen();
  const events = response.body?.getReader();
  while (events && !(await events.read()).done) refreshSoon();
  return STOPPED;
}
