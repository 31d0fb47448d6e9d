import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { lineEndOf, nested, type Path, readWithinLimits, type SettingsDocument, syntaxError } from "./document.ts";

const COMMENT = String.raw`\/\/.*|\/\*(?:(?!\*\/)[^])*\*\/`;
const UP_TO_COMMA = new RegExp(String.raw`^(?:\s|(?=(${COMMENT}))\1)*,`);
const COMMENTS_ON_THE_LINE = new RegExp(String.raw`^(?:[ \t]*(?:${COMMENT}))*`);

/** The library's own edits lay out the lines around them anew, so that taking one back would not restore the file. */
export class JsonDocument implements SettingsDocument {
  #text: string;

  constructor(original: string) {
    this.#text = original.trim() === "" ? "{}\n" : original;
    const errors: ParseError[] = [];
    readWithinLimits(this.#text, () => parse(this.#text, errors, { allowTrailingComma: true }));
    if (errors[0] === undefined) return;
    const words = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw syntaxError(this.#text, this.#text.slice(0, errors[0].offset).split("\n").length, words);
  }

  value(): unknown {
    return parse(this.#text, [], { allowTrailingComma: true });
  }

  text(): string {
    return this.#text;
  }

  set(path: Path, value: unknown): void {
    const nodes = this.#along(path);
    const node = nodes.at(-1) as Node;
    const [key, ...deeper] = path.slice(nodes.length - 1);
    if (key === undefined || node.type === "null") {
      const content = nested(path.slice(nodes.length - 1), value);
      this.#splice(node.offset, endOf(node), this.#render(content, this.#indentAt(node.offset)));
    } else this.#append(node, typeof key === "string" ? `${JSON.stringify(key)}: ` : "", nested(deeper, value));
  }

  remove(path: Path): void {
    const nodes = this.#along(path);
    if (nodes.length <= path.length) return;
    const [parent, node] = nodes.slice(-2) as [Node, Node];
    const member = parent.type === "object" ? (node.parent as Node) : node;
    const previous = parent.children?.[parent.children.indexOf(member) - 1];
    const comma = this.#pastComma(member);
    if (comma) this.#splice(comma - 1, comma, "");
    const before = this.#text.slice(0, member.offset);
    // A line comment before it still needs its line end, if more follows on this line.
    const isLastOnLine = /^[ \t]*[\r\n]/.test(this.#text.slice(endOf(member), endOf(member) + 200));
    const start =
      isLastOnLine || !before.slice(before.trimEnd().length).includes("\n") ? before.trimEnd().length : member.offset;
    this.#splice(start, endOf(member), "");
    const spare = !comma && previous && this.#pastComma(previous);
    if (spare) this.#splice(spare - 1, spare, "");

    const left = this.#along(path.slice(0, -1)).at(-1) as Node;
    if (this.#text.slice(left.offset + 1, endOf(left) - 1).trim() !== "") return;
    if (path.length > 1) this.remove(path.slice(0, -1));
    else this.#splice(left.offset, endOf(left), "{}");
  }

  #append(parent: Node, label: string, value: unknown): void {
    const [eol, outer] = [lineEndOf(this.#text), this.#indentAt(parent.offset)];
    const last = parent.children?.at(-1);
    const comma = last && this.#pastComma(last);
    const after = comma ?? (last ? endOf(last) : parent.offset + 1);
    const at = after + (COMMENTS_ON_THE_LINE.exec(this.#text.slice(after))?.[0].length ?? 0);
    const isOneLine = !/[\r\n]/.test(this.#text.slice(at, endOf(parent)));
    const startsLine = last && /[\r\n]/.test(this.#text.slice(parent.offset, last.offset));
    const indent = startsLine ? this.#indentAt(last.offset) : outer + this.#step();
    const member =
      last && isOneLine ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + this.#render(value, indent);
    this.#splice(at, at, `${member}${comma ? "," : ""}${!last && isOneLine ? eol + outer : ""}`);
    if (last && !comma) this.#splice(after, after, ",");
  }

  /** The nodes of as much of a path as exists, from the root. Of two equal keys the last counts. */
  #along(path: Path): Node[] {
    const nodes = [parseTree(this.#text, [], { allowTrailingComma: true }) as Node];
    for (const key of path) {
      const { children = [] } = nodes.at(-1) as Node;
      const child =
        typeof key === "number"
          ? children[key]
          : children.findLast((each) => each.children?.[0]?.value === key)?.children?.[1];
      if (child === undefined) break;
      nodes.push(child);
    }
    return nodes;
  }

  #pastComma(node: Node): number | undefined {
    const length = UP_TO_COMMA.exec(this.#text.slice(endOf(node)))?.[0].length;
    return length && endOf(node) + length;
  }

  #render(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.#step()).replaceAll("\n", lineEndOf(this.#text) + indent);
  }

  #step(): string {
    return /^[ \t]+(?=")/m.exec(this.#text)?.[0] ?? "  ";
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.#text.slice(this.#text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
  }

  #splice(start: number, end: number, text: string): void {
    this.#text = this.#text.slice(0, start) + text + this.#text.slice(end);
  }
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
