import { type Document, isCollection, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import {
  lineEndOf,
  nested,
  type Path,
  readWithinLimits,
  requireLineFeeds,
  type SettingsDocument,
  syntaxError,
} from "./document.ts";

/** The library lays out all that it writes, so it is given only the lines of the top-level key that changes. */
export class YamlDocument implements SettingsDocument {
  #text: string;

  constructor(original: string) {
    requireLineFeeds(original);
    this.#text = original;
    readWithinLimits(original, () => readYaml(original, true));
  }

  value(): unknown {
    return readYaml(this.#text, false);
  }

  text(): string {
    return this.#text;
  }

  set(path: Path, value: unknown): void {
    this.#edit(path, (document) => {
      const gap = path.findIndex((_, at) => !isCollection(document.getIn(path.slice(0, at + 1))));
      const depth = gap < 0 ? path.length : gap + 1;
      const [parent, old] = [depth - 1, depth].map((length) => document.getIn(path.slice(0, length), true));
      if (depth < path.length && old !== undefined && !(isScalar(old) && old.value === null))
        throw new Error(`${path.slice(0, depth).join(".")} is an alias`);
      // As in `hooks: {}`.
      if (isCollection(parent) && parent.items.length === 0) parent.flow = false;
      const node = document.createNode(nested(path.slice(depth), value), { aliasDuplicateObjects: false });
      if (isNode(old)) node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join("\n") || undefined;
      document.setIn(path.slice(0, depth), node);
    });
  }

  remove(path: Path): void {
    this.#edit(path, (document) => {
      for (let length = path.length; length > 0; length--) {
        document.deleteIn(path.slice(0, length));
        const parent = document.getIn(path.slice(0, length - 1), true);
        if (!isCollection(parent) || parent.items.length > 0 || parent.comment || parent.commentBefore) break;
      }
    });
  }

  #edit([key]: Path, change: (document: Document) => void): void {
    const [text, eol] = [this.#text, lineEndOf(this.#text)];
    const [start, end] = this.#linesOf(key);
    const document: Document = parseDocument(text.slice(start, end), { uniqueKeys: false });
    change(document);
    const { contents } = document;
    const isEmpty = (isMap(contents) || isSeq(contents)) && contents.items.length === 0;
    const options = {
      lineWidth: 0,
      verifyAliasOrder: false,
      flowCollectionPadding: false,
      indent: /^ +(?=[^\s#])/m.exec(text)?.[0].length ?? 2,
      indentSeq: !/^( *)[^\s#-].*:\r?\n\1- /m.test(text),
    };
    const lines = isEmpty ? "" : document.toString(options).replaceAll("\n", eol);
    const head = text.slice(0, start);
    const changed = head + (head === "" || head.endsWith("\n") ? "" : eol) + lines + text.slice(end);
    this.#text = text === "" || text.endsWith("\n") ? changed : changed.replace(/\r?\n$/, "");
  }

  /** Where a top-level key's lines start and end. A new key goes last. */
  #linesOf(name: unknown): [number, number] {
    const text = this.#text;
    const { contents } = parseDocument(text, { uniqueKeys: false });
    if (!isMap(contents)) return [text.length, text.length];
    const [first = 0] = contents.range;
    if (contents.flow || (first > 0 && text[first - 1] !== "\n") || /^\.\.\./m.test(text)) return [0, text.length];
    const start = contents.items.find(({ key }) => isScalar(key) && key.value === name)?.key.range[0];
    if (start === undefined) return [text.length, text.length];
    const lines = /^.*(?:(?:\r?\n(?:#.*|[ \t]*))*\r?\n(?:[ \t]+\S|-(?=\s)|[\]}]).*)*(?:\r?\n)?/.exec(text.slice(start));
    return [start, start + (lines?.[0].length ?? 0)];
  }
}

/** The check for equal keys compares each with every other, so it is made only once. */
function readYaml(text: string, uniqueKeys: boolean): unknown {
  const document = parseDocument(text, { uniqueKeys, prettyErrors: false });
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") throw new RangeError(error.message);
  if (error) throw syntaxError(text, text.slice(0, error.pos[0]).split("\n").length, error.message);
  return document.toJS({ maxAliasCount: 1000 }) ?? {};
}
