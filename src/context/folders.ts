import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { folderOf, inFolder, nameOf, upwardFrom } from "../core/paths.ts";
import { matchesGlob } from "../shell/glob.ts";
import { INSTRUCTION_NAMES } from "./client-files.ts";
import { cached } from "./file-index.ts";
import { statsOf } from "./locate.ts";

/** Languages whose builds pass over a Markdown file beside the source. Xcode and SwiftPM do not, so Swift is absent. */
const LANGUAGES: { manifest: RegExp; source: RegExp }[] = [
  { manifest: /^(?:package\.json|deno\.jsonc?)$/, source: /(?<!\.min)\.(?:[cm]?[jt]sx?|vue|svelte)$/ },
  { manifest: /^(?:pyproject\.toml|setup\.py|requirements\.txt)$/, source: /(?<!^__init__)\.py$/ },
  { manifest: /^go\.mod$/, source: /\.go$/ },
  { manifest: /^Cargo\.toml$/, source: /\.rs$/ },
  { manifest: /^(?:pom\.xml|build\.gradle(?:\.kts)?|build\.sbt)$/, source: /\.(?:java|kt|scala)$/ },
  { manifest: /^Gemfile$|\.gemspec$/, source: /\.rb$/ },
  { manifest: /\.[cf]sproj$/, source: /\.[cf]s$/ },
  { manifest: /^mix\.exs$/, source: /\.exs?$/ },
  { manifest: /^pubspec\.yaml$/, source: /\.dart$/ },
  { manifest: /^(?:CMakeLists\.txt|meson\.build)$/, source: /\.(?:c|cc|cpp|h|hpp)$/ },
];
/** Source that belongs in a package of any language. */
const COMMON_SOURCE = /\.sh$|^(?:schema|structure)\.sql$/;
/** Tools take in all that lies under a folder of such a name, even where it holds code. */
const RESOURCE_FOLDER = new RegExp(
  `^_*(?:${[
    "public(?:_html)?|static(?:files)?|www(?:root)?|web(?:root|app)|htdocs|html|cgi-bin|dist|uploads|media|priv",
    "pages|routes|views|layouts|includes|templates?|themes?|content|posts|blog|docs?|documentation|(?:web)?site",
    "res|\\w*resources?|assets|locales?|i18n|data|embed(?:ded)?|skel(?:eton)?|stubs|scaffolds?",
    "migrations?|migrate|versions|seed(?:er)?s|\\w*fixtures?|test-?data|snapshots|golden|cases|corpus",
  ].join("|")})_*$|\\.(?:d|xcassets|bundle|lproj|docc|app|framework)$`,
  "i",
);
/** The settings of a tool that publishes its whole folder. */
const SITE_FILE =
  /^(?:_config\.ya?ml|\.?eleventy\.(?:config\.)?[cm]?js|conf\.py|_quarto\.yml|\.vitepress|\.vuepress|mint\.json|CNAME|\.nojekyll|\.htaccess|index\.php)$/;
/** Outside a package's own folder, these start a site or a browser extension. */
const ENTRY_PAGE = /^(?:_?index\.(?:html?|mdx?|rst)|manifest\.json)$/;
/** Pages, media and numbered files, as migrations are. A name in capitals, such as README.md, is a note. */
const NOT_CODE = /\.(?:html?|mdx|astro|njk|png|jpe?g|gif|webp|ico|woff2?)$|[a-z].*\.md$|^V?\d+[_-]/;

/**
 * Tells where a new Markdown file is harmless. In a folder that is served, routed or read whole it would be published
 * or break the build. No list of those is complete, so a folder has to show that it holds code.
 */
export class Folders {
  readonly #root: string;
  readonly #paths: string[];
  #names: Map<string, Set<string>> | undefined;
  readonly #answers = new Map<RegExp, Map<string, boolean>>();
  readonly #embedded = new Map<string, string[]>();

  /** It goes by Git's files, so that clones agree. */
  constructor(root: string, paths: string[]) {
    this.#root = root;
    this.#paths = paths;
  }

  /** Whether it is a package's own folder, holds source in its package's language, or only groups such folders. */
  holdsCode(folder: string): boolean {
    const home = upwardFrom(folder).find((each) => this.#languagesOf(each).length > 0);
    if (home === folder) return true;
    const inside = this.#namesIn(folder).map((name) => inFolder(folder, name));
    if (inside.every((path) => this.#names?.has(path)))
      return inside.some((path) => this.holdsCode(path) && !this.isReadWhole(path));
    const sources = [
      COMMON_SOURCE,
      ...(home === undefined ? LANGUAGES : this.#languagesOf(home)).map(({ source }) => source),
    ];
    return sources.some((source) => this.#has(folder, source)) && !this.#has(folder, NOT_CODE);
  }

  /** Whether it or a folder above it shows that some tool takes in all its files. */
  isReadWhole(folder: string): boolean {
    return upwardFrom(folder).some((each) => {
      const isPackage = this.#languagesOf(each).length > 0;
      if (RESOURCE_FOLDER.test(nameOf(each)) || this.#has(each, SITE_FILE)) return true;
      if (!isPackage && (nameOf(each) === "app" || this.#has(each, ENTRY_PAGE))) return true;
      const below = folder.slice(each.length).split("/").filter(Boolean);
      return this.#embeddedBy(each).some((pattern) =>
        INSTRUCTION_NAMES.some((name) =>
          pattern.split("/").every((glob, level) => matchesGlob(glob, [...below, name][level] ?? "")),
        ),
      );
    });
  }

  #languagesOf(folder: string): typeof LANGUAGES {
    return LANGUAGES.filter(({ manifest }) => this.#has(folder, manifest));
  }

  #has(folder: string, pattern: RegExp): boolean {
    const answers = cached(this.#answers, pattern, () => new Map<string, boolean>());
    return cached(answers, folder, () => this.#namesIn(folder).some((name) => pattern.test(name)));
  }

  /** The patterns of the `//go:embed` lines in a folder's Go files. */
  #embeddedBy(folder: string): string[] {
    return cached(this.#embedded, folder, () =>
      this.#namesIn(folder)
        .filter((name) => name.endsWith(".go"))
        .map((name) => join(this.#root, inFolder(folder, name)))
        .filter((file) => statsOf(file)?.isFile())
        .flatMap(
          (file) => ifPresent(() => readFileSync(file, "utf8"))?.match(/(?<=^[ \t]*\/\/go:embed[ \t]).*/gm) ?? [],
        )
        .flatMap((line) => line.match(/"[^"]*"|`[^`]*`|\S+/g) ?? [])
        .map((pattern) => pattern.replace(/^["`]?(?:all:)?|["`]$/g, "")),
    );
  }

  /** Its files and folders, apart from instruction files, so that earlier output cannot sway the answer. */
  #namesIn(folder: string): string[] {
    if (this.#names === undefined) {
      this.#names = new Map();
      for (const path of this.#paths.filter((each) => !INSTRUCTION_NAMES.includes(nameOf(each)))) {
        for (let each = path; each !== ""; each = folderOf(each)) {
          const known = this.#names.get(folderOf(each));
          this.#names.set(folderOf(each), (known ?? new Set<string>()).add(nameOf(each)));
          if (known) break;
        }
      }
    }
    return [...(this.#names.get(folder) ?? [])];
  }
}
