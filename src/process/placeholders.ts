/** A variable, a template's field, a format's field or a mask. */
const STANDS_IN =
  /^(?:\\?\$(?:[A-Za-z_{(]|\d$|\$[A-Z_{(])|`|[#%]\{|\{\{|\{[\w.[\]]*\}?$|%(?:[sdvq]$|\(|\w+%$)|<[^>]*>|<[A-Za-z_-]*$|\[redacted|\*+$|\.{3}|…|x{3,}$)/;
const LITERAL = /^(?:true|false|yes|no|on|off|null|none|nil|undefined|[01~?])$/i;

/** Says where a secret goes, or that there is none. */
export function isPlaceholder(value: string): boolean {
  return value === "" || STANDS_IN.test(value) || LITERAL.test(value);
}

/** Has both letters and digits, as few words and names do. */
export function looksGenerated(value: string): boolean {
  return value.length >= 6 && /\d/.test(value) && /[A-Za-z]/.test(value);
}
