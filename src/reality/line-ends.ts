// Git may convert line ends as it writes a file, though the user's own copy was saved by an editor and never converted.

/** The checkout's bytes, if only their line ends differ from those that Git wrote. */
export function withSameEnds(written: Buffer, inCheckout: Buffer): Buffer | undefined {
  return !written.equals(inCheckout) && withLf(written) === withLf(inCheckout) ? inCheckout : undefined;
}

/** Another version of a file, converted only if the checkout's `model` is. Undefined where Git's will do. */
export function withEndsLike(written: Buffer, blob: Buffer, model: Buffer, modelBlob: Buffer): Buffer | undefined {
  // Where more than line ends differ, a filter is at work.
  if (blob.includes(0) || withLf(written) !== withLf(blob) || withLf(model) !== withLf(modelBlob)) return undefined;
  if (!model.includes("\n")) return undefined;
  const wanted = model.equals(modelBlob) ? blob : Buffer.from(withLf(blob).replaceAll("\n", "\r\n"), "latin1");
  return wanted.equals(written) ? undefined : wanted;
}

function withLf(content: Buffer): string {
  return content.toString("latin1").replaceAll("\r\n", "\n");
}
