import type { Client } from "../core/clients.ts";

export const AGENTS = "AGENTS.md";
export const CLAUDE = "CLAUDE.md";
const OVERRIDE = "AGENTS.override.md";

export interface RuleFormat {
  folder: string;
  extension: string;
  /** No globs means every file. */
  frontMatter(globs: string[]): string;
}

/** How a client finds its instructions. */
export interface ClientFiles {
  /** Matches the paths that show it to be in use. */
  signs: RegExp;
  /** In each folder it loads the first of these that exists. */
  reads: string[];
  /** Where there is none, dojo creates the first of these that hides nothing. */
  creates: string[];
  /** It follows `@path`. */
  imports?: boolean;
  /** It takes scoped lessons as rules. */
  rules?: RuleFormat;
  skills?: string;
}

const CLAUDE_RULES: RuleFormat = {
  folder: ".claude/rules",
  extension: ".md",
  frontMatter: (globs) =>
    globs.length === 0 ? "" : `---\npaths:\n${globs.map((glob) => `  - "${glob}"\n`).join("")}---\n\n`,
};

export const CURSOR_RULES: RuleFormat = {
  folder: ".cursor/rules",
  extension: ".mdc",
  frontMatter: (globs) =>
    `---\ndescription: Lessons from dojo\n${globs.length === 0 ? "" : `globs: ${globs.join(",")}\n`}alwaysApply: ${globs.length === 0}\n---\n\n`,
};

/** In the order in which they choose a file: those with less choice first, so that the others can share it. */
export const CLIENT_FILES: Record<Client, ClientFiles> = {
  codex: { signs: /^(?:AGENTS(?:\.override)?\.md$|\.codex\b)/, reads: [OVERRIDE, AGENTS], creates: [AGENTS] },
  opencode: {
    signs: /^(?:opencode\.jsonc?$|\.opencode\b)/,
    reads: [AGENTS, CLAUDE, "CONTEXT.md"],
    creates: [AGENTS, CLAUDE, "CONTEXT.md"],
  },
  hermes: {
    signs: /^(?:HERMES\.md$|\.hermes\b)/,
    reads: [".hermes.md", "HERMES.md", OVERRIDE, AGENTS, CLAUDE, ".cursorrules"],
    creates: [AGENTS, CLAUDE],
  },
  gemini: { signs: /^(?:GEMINI\.md$|\.gemini\b)/, reads: ["GEMINI.md"], creates: ["GEMINI.md"], imports: true },
  claude: {
    signs: /^(?:CLAUDE(?:\.local)?\.md$|\.claude(?:\/|$))/,
    reads: [CLAUDE, ".claude/CLAUDE.md"],
    creates: [CLAUDE],
    imports: true,
    rules: CLAUDE_RULES,
    skills: ".claude/skills",
  },
  cursor: { signs: /^\.cursor(?:\/|$|rules$)/, reads: [AGENTS], creates: [], rules: CURSOR_RULES },
};

export const SHARED_SKILLS = ".agents/skills";
export const OVERVIEW = ".hardknock/context.md";
/** Every name under which some client loads instructions from a folder. */
export const INSTRUCTION_NAMES = [...new Set(Object.values(CLIENT_FILES).flatMap(({ reads }) => reads))];
export const RULE_FORMATS = Object.values(CLIENT_FILES).flatMap(({ rules }) => rules ?? []);
export const SKILL_FOLDERS = [SHARED_SKILLS, ...Object.values(CLIENT_FILES).flatMap(({ skills }) => skills ?? [])];
