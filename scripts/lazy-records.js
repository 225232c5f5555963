// Building every program's record takes longer than judging a call, which needs two or three of them. So in a bundle,
// the catalogue holds only the names in each file of records, and loads a file when one of its names is asked for.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The import of a file of records. The machinery's files start with an underscore. */
const IMPORT = /^import \{ (\w+) \} from "\.\/([^_].*)\.ts";/gm;
const EAGER = /^export const PROGRAMS\b[^;]*;\s*const fileOf\b.*;/m;

const LAZY = `
const found = new Map();
const find = (name) => (name.includes("|") ? undefined : FILES.find(([names]) => names.includes("|" + name + "|"))?.[1]()) ?? NONE;
const fileOf = (name) => remembered(found, name, find);
const NONE = {};
let all;
const loaded = () => (all ??= Object.assign({}, ...FILES.map(([, load]) => load())));
export const PROGRAMS = new Proxy({}, {
  get: (_, key) => loaded()[key],
  ownKeys: () => Reflect.ownKeys(loaded()),
  getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(loaded(), key),
});`;

/** The programs' names come from the library, which must have been built. */
function lazyFile([, list, file]) {
  const names = Object.keys(require(`../dist/programs/${file}.js`)[list]);
  return `[${JSON.stringify(`|${names.join("|")}|`)}, () => require("./${file}.ts").${list}]`;
}

function lazyCatalogue(source) {
  if (!EAGER.test(source)) throw new Error("_catalogue.ts must define PROGRAMS, and then fileOf");
  const files = Array.from(source.matchAll(IMPORT), lazyFile);
  return source.replace(IMPORT, "").replace(EAGER, () => `const FILES = [${files}];${LAZY}`);
}

/** Neither a hook nor a proxy installs, reads transcripts or other agents' rules, or tries an agent. */
export const withoutReaders = {
  name: "without-readers",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(install|readers|trial)\.ts$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : undefined,
    ),
};

export const lazyRecords = {
  name: "lazy-records",
  setup: ({ onLoad }) =>
    onLoad({ filter: /programs[\\/]_catalogue\.ts$/ }, ({ path }) => ({
      contents: lazyCatalogue(readFileSync(path, "utf8")),
      loader: "ts",
    })),
};
