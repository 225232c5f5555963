// Which files rg goes through beneath a folder.

import { expandGlob } from "../base/braces.ts";
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import type { Tree } from "../model/call.ts";
import { has, valuesOf } from "./_helpers.ts";
import type { Invocation } from "./_record.ts";
import { allSimple, globText, isSimple } from "./_search.ts";

const MARKDOWN = "*.markdown *.md *.mdown *.mdwn *.mkd *.mkdn *.mdx";
const PYTHON = "*.py *.pyi";
const TYPESCRIPT = "*.ts *.tsx *.cts *.mts";

/** Each is meant to hold what any version of rg gives that type. */
const TYPES: Record<string, string> = {
  c: "*.c *.h *.H *.c.in *.h.in *.H.in *.cats",
  cpp: "*.C *.h *.H *.cpp *.hpp *.cxx *.hxx *.cc *.hh *.inl *.in",
  csharp: "*.cs",
  css: "*.css *.scss",
  go: "*.go",
  html: "*.htm *.html *.ejs",
  java: "*.java *.jsp *.jspx *.properties",
  js: "*.js *.jsx *.vue *.cjs *.mjs",
  json: "*.json *.sarif composer.lock",
  kotlin: "*.kt *.kts",
  markdown: MARKDOWN,
  md: MARKDOWN,
  php: "*.php *.php? *.pht *.phtml",
  protobuf: "*.proto",
  py: PYTHON,
  python: PYTHON,
  ruby: "*.rb *.rbw *.rake *.gemspec .irbrc Gemfile Rakefile config.ru",
  rust: "*.rs",
  sql: "*.sql *.psql",
  swift: "*.swift",
  toml: "*.toml Cargo.lock",
  ts: TYPESCRIPT,
  txt: "*.txt",
  typescript: TYPESCRIPT,
  yaml: "*.yaml *.yml",
};

const NO_IGNORE = `-u --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-global --no-ignore-parent --no-ignore-vcs
  --ignore-file --ignore-file-case-insensitive`;

const MOST_ALTERNATIVES = 32;
/** One pair of braces with no empty choice, which every version of rg reads alike. */
const PLAIN_BRACES = /^[^{}\\[]*\{[^{}\\[,]+(,[^{}\\[,]+)*\}[^{}]*$/;

/** `*.{ts,js}` as `*.ts` and `*.js`. Anything harder is left whole. */
const alternatives = (glob: string): string[] =>
  (PLAIN_BRACES.test(glob) && expandGlob(glob, MOST_ALTERNATIVES)) || [glob];

const isNegative = (glob: string | undefined): boolean => glob?.startsWith("!") ?? false;

/** The name that a path must end in to match. */
const lastNames = (glob: string | undefined): (string | undefined)[] =>
  glob === undefined || /^#|[[\\]/.test(glob)
    ? [undefined]
    : alternatives(glob).map((one) => (/[{}]/.test(one) ? undefined : one.split("/").at(-1)));

function exclusions(globs: readonly string[]): Tree {
  const all = globs.flatMap(alternatives);
  const names = all.map((glob) => glob.replace(/^\*\*\//, "")).filter(isSimple);
  const folders = all.flatMap((glob) => /^(?:\*\*\/)?([^/]+)\/$|^\*\*\/([^/]+)\/\*\*$/.exec(glob)?.slice(1) ?? []);
  return { exclude: names, excludeFolders: [...names, ...folders.filter((name) => name && isSimple(name))] };
}

function ofTypes(invocation: Invocation): string[] | undefined {
  if (has(invocation, "--type-add")) return undefined;
  const lists = valuesOf(invocation, "-t").map(({ text }) => lookUp(TYPES, text));
  return allSimple(lists.flatMap((list) => (list ? words(list) : [undefined])));
}

export function rgTree(invocation: Invocation): Tree {
  const globs = valuesOf(invocation, "-g").map(globText);
  const wanted = globs.filter((glob) => !isNegative(glob));
  const wantedInAnyCase = valuesOf(invocation, "--iglob").some((word) => !isNegative(globText(word)));
  // What a glob matches is searched even if it is hidden, ignored or of another type. A type only overrides hiding.
  const overrides = wanted.length > 0 || wantedInAnyCase;
  const isAnyCase = wantedInAnyCase || has(invocation, "--glob-case-insensitive");
  const byGlobs = isAnyCase ? undefined : allSimple(wanted.flatMap(lastNames));
  // The last glob that matches wins.
  const unwanted = wantedInAnyCase ? [] : globs.slice(globs.findLastIndex((glob) => !isNegative(glob)) + 1);
  const showsHidden = has(invocation, "--hidden -t --ignore-file") || invocation.given("-u").length > 1;
  return {
    include: overrides ? byGlobs : ofTypes(invocation),
    ...exclusions(unwanted.map((glob) => glob?.slice(1) ?? "")),
    skipsHidden: !overrides && !showsHidden,
    skipsIgnored: !overrides && !has(invocation, NO_IGNORE),
    followsLinks: has(invocation, "-L"),
  };
}
