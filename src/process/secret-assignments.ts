import { isPlaceholder, looksGenerated } from "./placeholders.ts";
import type { Span } from "./spans.ts";

/** The end of a name that may be a secret's, then the whole name, then what assigns to it or compares with it. */
const ASSIGNMENT =
  /(?:passw(?:or)?d|passphrase|pass|pwd?|secret|token|key|key_base)\d?(?<=(?<name>[\w.-]{1,80}))(?:\\?["']\]?)?(?<sign>:[ \t]?[&\w[\]|' ]{1,30} = |[ \t]{0,40}(?::=|=>|[!=]==?|=)[ \t]{0,8}|:[ \t]{0,40})/gi;
/** A closing quote is not asked for, since the line may have been cut. */
const QUOTED = /^(?<open>(?:[bru@]|f)?(?:"""|(?<quote>["'`])))(?<value>(?:\\.|(?!\k<quote>)[^\n\\])*)/;
const QUOTED_IN_STRING = /^(?<open>\\")(?<value>[^\n"\\]*)/;
const LONGEST_VALUE = 4000;

const PASSWORD_NAME =
  /(?:passw(?:or)?d|passphrase|(?:^|_)pwd|(?:db|user|admin|root|smtp|mail|sql|pg|redis|ftp|ssh|store|key|auth|proxy)_?(?:pass|pw))\d?$/;
const KEY_NAME =
  /(?:secret|(?:api|access|auth|refresh|bearer|session|bot|private)_?token|(?:api|secret|access|private|signing|encryption|license|master|account)_?key|secret_key_base)\d?$/;
const DOUBTFUL_NAME = /(?:token|(?:^|_)(?:pass|pw))\d?$/;
const CAPITALISED_NAME = /(?:SECRET|TOKEN|_KEY)$/;

const TYPE =
  /^(?:str|string|text|bytes|int|number|bool|boolean|any|unknown|required|optional|\w*(?:Str|String|Field))$/i;
const EXPRESSION = /^[A-Za-z_@][\w.:?>-]*[([<]|^[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]+)+!?$|^[([{*&!|>=:\\]|^[-+]$/;
const VERSION = /^[~^<>=]*\d+\.[\dx]+\.[\dx]+/;

type Kind = "password" | "key" | "doubtful";

interface Assignment {
  name: string;
  kind: Kind;
  sign: string;
  /** Its line, up to the name. */
  before: string;
  /** Its line, from the value on. */
  rest: string;
}

/** The secrets that a text assigns to a name, in source code, settings, variables, queries and connection strings. */
export function findSecretAssignments(text: string): Span[] {
  const spans: Span[] = [];
  let reached = 0;
  for (const { index, groups, 0: whole } of text.matchAll(ASSIGNMENT)) {
    const { name = "", sign = "" } = groups ?? {};
    const kind = index < reached ? undefined : kindOf(name);
    if (kind === undefined) continue;
    const from = index + whole.length;
    const nameStart = text.lastIndexOf(name, index);
    const before =
      text
        .slice(Math.max(0, nameStart - 80), nameStart)
        .split("\n")
        .at(-1) ?? "";
    const [rest = ""] = text.slice(from, from + LONGEST_VALUE).split("\n", 1);
    const assignment = { name, kind, sign, before, rest };
    const { open = "", value = "" } = (QUOTED_IN_STRING.exec(rest) ?? QUOTED.exec(rest))?.groups ?? {};
    const secret = open === "" ? bareSecretOf(assignment) : quotedSecretOf(assignment, value.replace(/""".*/, ""));
    if (secret === undefined || isPlaceholder(secret) || (/pwd$/i.test(name) && /^[.~]*\//.test(secret))) continue;
    reached = from + open.length + secret.length;
    spans.push({ start: from + open.length, end: reached });
  }
  return spans;
}

function kindOf(name: string): Kind | undefined {
  const words = snakeCase(name);
  if (PASSWORD_NAME.test(words)) return "password";
  if (KEY_NAME.test(words) || CAPITALISED_NAME.test(name)) return "key";
  // Test runners print "PASS: name".
  return DOUBTFUL_NAME.test(words) && name !== "PASS" ? "doubtful" : undefined;
}

function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_").toLowerCase();
}

function quotedSecretOf({ name, kind }: Assignment, value: string): string | undefined {
  // The quote closed a string, as in `ask("Password: ")`.
  if (/^(?:[\s),;|\]]|[+.](?:\s|$|[\w$]+[+.]$))/.test(value) || VERSION.test(value) || TYPE.test(value))
    return undefined;
  const isLabel =
    value.toLowerCase() === name.toLowerCase() || /^[A-Z][a-z]*(?: [A-Za-z]+)+[.:!]?$| password/.test(value);
  return !isLabel && isLongEnough(kind, value) ? value : undefined;
}

function bareSecretOf({ name, kind, sign, before, rest }: Assignment): string | undefined {
  if (sign === "=") {
    const literal = literalOf(name, before, rest);
    if (literal !== undefined)
      return literal.length >= (kind === "password" ? 1 : 6) && isFit(kind, name, literal) ? literal : undefined;
  }
  const [word = ""] = /^[^\s"'`;]*/.exec(rest) ?? [];
  const value = word.replace(/[,)}\]]+$|,\w+=.*/, "");
  if (EXPRESSION.test(word) || EXPRESSION.test(value) || TYPE.test(value) || !isLongEnough(kind, value))
    return undefined;
  if (VERSION.test(value) || /[!=]=/.test(sign) || (sign === ":" && (before.endsWith(":") || !looksGenerated(value))))
    return undefined;
  if (looksGenerated(value)) return value;
  // What is left may be a variable's name or a word of a sentence, so its place decides.
  if (value !== word || snakeCase(value) === snakeCase(name.replace(/.*\./, "")) || kind === "doubtful")
    return undefined;
  if (sign === "=") return /(?:\(|, )$/.test(before) && /^\w+$/.test(value) ? undefined : value;
  const fillsLine = /^[\s+-]*$/.test(before) && /^\s*(?:#.*)?$/.test(rest.slice(word.length).trimEnd());
  if (!fillsLine) return undefined;
  if (/^:\s+$/.test(sign)) return value;
  return /^(?:self|this)\./.test(name) || /^(?:\w{1,5}|\w*[A-Z_]\w*)$/.test(value) ? undefined : value;
}

/** In a query, a connection string, an option or a shell variable, a value is never code. */
function literalOf(name: string, before: string, rest: string): string | undefined {
  if (/[?&]$/.test(before)) return /^[^\s"'&#]*/.exec(rest)?.[0];
  if (/=[^;]*; ?$/.test(before) || /^[^\s;]+;[\w ]+=/.test(rest))
    return /^(?:\{[^}]*\}|[^\s;"'][^;"']{0,100}(?=;)|[^\s;"']*)/.exec(rest)?.[0];
  const isShell = /^--|^[^a-z]+$/.test(name) && !/^[\w.]+[([]/.test(rest);
  return isShell ? /^[^\s"'`;&|]*/.exec(rest)?.[0] : undefined;
}

function isFit(kind: Kind, name: string, value: string): boolean {
  return kind !== "doubtful" || /token$/i.test(name) || isLongEnough(kind, value);
}

function isLongEnough(kind: Kind, value: string): boolean {
  if (kind === "password") return true;
  if (kind === "key") return value.length >= 6;
  // A parser has tokens too, and a compiler has passes.
  return (
    /^\w[^\s{]*$/.test(value) &&
    (value.length >= 20 || (value.length >= 8 && !/^[A-Za-z_.]+$|^[\d.]+m?s?$/.test(value)))
  );
}
