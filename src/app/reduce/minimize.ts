/**
 * A subset that still `holds`, from which no single item can be dropped. Chunks of halving size are removed, as in
 * delta debugging (Zeller and Hildebrandt, "Simplifying and isolating failure-inducing input", 2002).
 */
export async function minimize<T>(items: readonly T[], holds: (subset: T[]) => Promise<boolean>): Promise<T[]> {
  let kept = [...items];
  for (let size = Math.ceil(kept.length / 2); kept.length > 1; ) {
    const lengthBefore = kept.length;
    for (let at = 0; at < kept.length; ) {
      const rest = [...kept.slice(0, at), ...kept.slice(at + size)];
      if (rest.length > 0 && (await holds(rest))) kept = rest;
      else at += size;
    }
    // Dropping one item may free another that came before it.
    if (size === 1 && kept.length === lengthBefore) break;
    size = Math.ceil(Math.min(size, kept.length) / 2);
  }
  return kept;
}
