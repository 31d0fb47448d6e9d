import { stripVTControlCharacters } from "node:util";

export const REDACTED = "[redacted]";

/** Shapes that secretlint misses, and the commonest keys, which must be caught without it. The first group, where there is one, stays. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\w\s+/=:,\\-]*?(?:-----END [A-Z ]{1,50}-----|(?=[^\w\s+/=:,\\-])|$)/g,
  /(\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:(?:bearer|basic|token) )?)[\w.~+/=-]{8,}/gi,
  /(\bBearer )[\w.~+/=-]{16,}/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /((?:SECRET|TOKEN|PASSWORD|PASSWD|API_?KEY|_KEY)["']?(?:=|: | = )["']?)(?!\$)[^\s"',;]{6,}/g,
  /((?:--|[?&_])(?:password|token|secret|api[_-]?key)=["']?)(?!\$)[^\s"'&]{6,}/g,
  /("\w{0,30}(?:password|secret|api_?key|(?:access|refresh|auth)_?token)":\s?")[^"\n]{6,200}/gi,
  /()\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()(?<![A-Za-z0-9])(?:gh[pousr]_|npm_|hf_|sk-|[sr]k_live_|shp[a-z]{2}_|lin_api_)[A-Za-z0-9]{24,}/g,
  /()(?<![A-Za-z0-9])(?:github_pat_|glpat-|sk-(?:ant|proj|svcacct|admin)-|xox[abpor]-|xapp-|AIza)[\w-]{20,}/g,
];
/** Every credential that secretlint knows is at least this long, so shorter text need not load it. */
const MAY_HOLD_CREDENTIAL = /\S{20}/;

export interface Redact {
  (text: string): Promise<string>;
  /** All but the rarer providers' keys, which are too slow to look for in the names of a hundred thousand tests. */
  quickly(text: string): string;
}

/** Masks the given values and anything shaped like a credential. Colour codes go first, since they can split one. */
export function redactor(secrets: readonly string[]): Redact {
  const quickly = (raw: string): string => {
    let text = stripVTControlCharacters(raw);
    for (const secret of secrets) text = text.replaceAll(secret, REDACTED);
    for (const pattern of PATTERNS) text = text.replace(pattern, `$1${REDACTED}`);
    return text;
  };
  const fully = async (raw: string): Promise<string> => {
    let text = quickly(raw);
    if (!MAY_HOLD_CREDENTIAL.test(text)) return text;
    const { findCredentials } = await import("./credentials.ts");
    for (const credential of await findCredentials(text)) text = text.replaceAll(credential, REDACTED);
    return text;
  };
  return Object.assign(fully, { quickly });
}
