const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The first Ctrl-C or kill calls `stop`, and a second ends the process at once. It returns the way to stop listening. */
export function onStop(stop: () => void): () => void {
  let isStopping = false;
  // The listener stays after the first signal: execa's own ends the process whenever it finds no other.
  const listener = (signal: NodeJS.Signals): void => {
    if (isStopping) process.off(signal, listener).kill(process.pid, signal);
    else stop();
    isStopping = true;
  };
  for (const signal of STOP_SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, listener);
  };
}

export function stopRequest(): Promise<void> {
  return new Promise((resolve) => void onStop(resolve));
}
