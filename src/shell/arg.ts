/** A stretch of a word. Whatever could not be expanded keeps the text that was typed. */
export type Piece =
  | { kind: "plain" | "glob"; text: string }
  /** `unknown` gets its value when the line runs. `unset` is a variable that nothing sets, so it may be empty. */
  | { kind: "unknown" | "unset"; text: string }
  /** Any of the paths that a `find` yields. */
  | { kind: "found"; text: string; search: Search };

/** One word of a command, with its quotes removed and its expansions made. */
export interface Arg {
  text: string;
  /** Part of it is known only when the line runs. */
  unknown: boolean;
  /** It holds an unquoted wildcard. */
  glob: boolean;
  pieces: Piece[];
}

/** The paths under one root that reach one action of a `find`. Tests that need the disk are taken to pass. */
export interface Search {
  root: Arg;
  /** A path must pass one test of each group. */
  groups: Test[][];
  mostDepth: number;
  /** It picks some files and leaves others, by more than their type. */
  narrowed: boolean;
}

/** One condition of a `find`, such as `-name "*.log"`. */
export interface Test {
  name: string;
  value: string;
  negated: boolean;
}

export function argOf(pieces: Piece[]): Arg {
  return {
    text: pieces.map(({ text }) => text).join(""),
    unknown: pieces.some(({ kind }) => kind !== "plain" && kind !== "glob"),
    glob: pieces.some(({ kind }) => kind === "glob"),
    pieces,
  };
}

export function plainArg(text: string): Arg {
  return argOf([{ kind: "plain", text }]);
}

export function unknownArg(text: string): Arg {
  return argOf([{ kind: "unknown", text }]);
}

export function textsOf(args: readonly Arg[]): string[] {
  return args.map(({ text }) => text);
}

export function joinArgs(args: readonly Arg[], separator = ""): Arg {
  const between: Piece[] = separator === "" ? [] : [{ kind: "plain", text: separator }];
  return argOf(args.flatMap(({ pieces }, index) => (index === 0 ? pieces : [...between, ...pieces])));
}

/** Cuts a word wherever its plain text holds `separator`. */
export function splitArg({ pieces }: Arg, separator: string | RegExp): Arg[] {
  const parts: Piece[][] = [[]];
  for (const piece of pieces) {
    const texts = piece.kind === "plain" ? piece.text.split(separator) : [piece.text];
    for (const [index, text] of texts.entries()) {
      if (index > 0) parts.push([]);
      if (text !== "") parts.at(-1)?.push({ ...piece, text });
    }
  }
  return parts.map(argOf);
}

/** The words that white space parts a value into. */
export function fieldsOf(arg: Arg): Arg[] {
  return splitArg(arg, /\s+/).filter(({ text }) => text !== "");
}

/** The word without its first characters, such as the `of=` of an operand. */
export function sliceArg({ pieces }: Arg, start: number): Arg {
  let left = start;
  return argOf(
    pieces.flatMap((piece) => {
      const text = piece.text.slice(left);
      left = Math.max(0, left - piece.text.length);
      return text === "" ? [] : [{ ...piece, text }];
    }),
  );
}

/** Reads `NAME=value`. */
export function assignmentIn(arg: Arg): [name: string, value: Arg] | undefined {
  const name = /^[A-Za-z_]\w*(?==)/.exec(arg.text)?.[0];
  return name === undefined ? undefined : [name, sliceArg(arg, name.length + 1)];
}
