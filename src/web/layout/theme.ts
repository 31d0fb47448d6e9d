const KEY = "dojo-theme";

export function restoreTheme(): void {
  const chosen = withStorage((storage) => storage.getItem(KEY));
  if (chosen) document.documentElement.dataset.theme = chosen;
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const { dataset } = document.documentElement;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || usual) === "dark" ? "light" : "dark";
  const chosen = next === usual ? "" : next;
  dataset.theme = chosen;
  withStorage((storage) => storage.setItem(KEY, chosen));
}

/** A report in a sandboxed frame has no storage, and the choice then lasts until it is closed. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
