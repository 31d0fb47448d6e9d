export type Path = (string | number)[];

/** A settings file that is edited in place, so that its comments and layout stay. */
export interface SettingsDocument {
  value(): unknown;
  /** An index one past the end appends. */
  set(path: Path, value: unknown): void;
  /** Takes with it each object or list that it leaves with nothing in it, not even a comment. */
  remove(path: Path): void;
  text(): string;
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** `value` inside the objects and lists that a path names. */
export function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    root,
  );
}
