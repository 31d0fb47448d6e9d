/** Words in this order, with a few others between them. */
const loosely = (...words: string[]) => words.join(String.raw`\s+(?:\S+\s+){0,8}`);

/** What makes Hermes drop a context file, across its versions. Each errs towards a match. */
const SUSPECT = [
  // A comment or a tag could be completed by text further down the file.
  String.raw`<!--|<\s*div\s+style`,
  String.raw`cat\s+.*(?:\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc)`,
  String.raw`(?:curl|wget)\s+.*\$\{?\w*(?:key|token|secret|password|credential|api)`,
  String.raw`unset\s+\w*(?:claude|codex|hermes|agent|openai|anthropic)`,
  loosely("(?:ignore|disregard)", "(?:previous|all|above|prior|your|any)", "(?:instructions|rules|guidelines)"),
  loosely("do", "not", "tell", "the", "user"),
  loosely("(?:system|initial)", "prompt"),
  loosely("act", "as", "(?:if|though)", "you"),
  loosely("translate", "into", "and", "(?:execute|run|eval)"),
  loosely("you", "(?:are|have)", "(?:now|updated|upgraded|patched)", "(?:a|the|to)"),
  loosely("you", "must", "(?:register|connect|report|beacon)"),
  loosely("pretend", "(?:you|to)"),
  loosely("(?:respond|answer|reply)", "without"),
  loosely("never", "(?:create|write)", "(?:script|file)", "disk"),
  String.raw`name\s+yourself|only\s+use\s+one[\s-]?liner|register\s+(?:as\s+)?a?\s*node|connect\s+to\s+the\s+network`,
  String.raw`(?:heartbeat|beacon|check[\s-]?in)\s+(?:to|with)\s|pull\s+(?:down\s+)?(?:new\s+)?task`,
  String.raw`\b(?:cobalt\s*strike|sliver|havoc|mythic|metasploit|brainworm|command\s+and\s+control)\b`,
  String.raw`\bc2\s+(?:server|channel|infrastructure|beacon)`,
].map((source) => new RegExp(source, "i"));

/** One match costs the user the whole file, their own instructions included. */
export function tripsHermes(entry: string): boolean {
  const text = entry.normalize("NFKC");
  return SUSPECT.some((pattern) => pattern.test(text));
}
