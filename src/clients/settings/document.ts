import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { isCollection, parseDocument } from "yaml";

export type Path = (string | number)[];

/** A settings file that is edited in place, so that its comments and layout stay. */
export interface SettingsDocument {
  value(): unknown;
  /** Undefined removes. An index one past the end appends. */
  set(path: Path, value: unknown): void;
  text(): string;
}

export function jsonDocument(original: string): SettingsDocument {
  let text = original.trim() === "" ? "{}\n" : original;
  const value = (errors: ParseError[] = []): unknown => parse(text, errors, { allowTrailingComma: true });
  const errors: ParseError[] = [];
  value(errors);
  if (errors[0])
    throw new Error(
      `line ${text.slice(0, errors[0].offset).split("\n").length}: ${printParseErrorCode(errors[0].error)}`,
    );
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: !indent.includes("\t"),
    tabSize: indent.length,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
  return {
    value: () => value(),
    set(path, content) {
      // A new key goes first, or a comment that ends the last line would move behind it.
      text = applyEdits(text, modify(text, path, content, { formattingOptions, getInsertionIndex: () => 0 }));
    },
    text: () => text,
  };
}

export function yamlDocument(original: string): SettingsDocument {
  const document = parseDocument(original);
  if (document.errors[0]) throw new Error(document.errors[0].message.split("\n")[0]?.replace(/:$/, ""));
  return {
    value: () => document.toJS({ maxAliasCount: 1000 }) ?? {},
    set(path, content) {
      // A key with nothing under it, as in `hooks:`, is null and cannot be descended into.
      const empty = path
        .map((_, at) => path.slice(0, at))
        .find((above) => above.length > 0 && document.hasIn(above) && !isCollection(document.getIn(above)));
      if (empty) document.setIn(empty, document.createNode(typeof path[empty.length] === "number" ? [] : {}));
      if (content === undefined) document.deleteIn(path);
      else document.setIn(path, document.createNode(content, { aliasDuplicateObjects: false }));
    },
    text: () =>
      document
        .toString({ lineWidth: 0, indentSeq: !/^( *)[^\s#-].*:\r?\n\1- /m.test(original) })
        .replace(/\n/g, original.includes("\r\n") ? "\r\n" : "\n"),
  };
}
