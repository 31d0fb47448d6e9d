/** Only these are asked their version. Any other program might do real work when given that flag. */
export const TOOL =
  /^(?:node|npm|pnpm|yarn|bun|deno|python[\d.]*|cargo|rustc|go|make|cc|gcc|clang|java|ruby|php|perl)$/;
