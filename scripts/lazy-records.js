// Building every program's record takes longer than judging a call, which needs two or three of them. So in a bundle,
// the catalogue holds a stand-in for each record, which loads the record's file when it is first read.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The import of a file of records. The machinery's files start with an underscore. */
const IMPORT = /^import \{ (\w+) \} from "\.\/([^_].*)\.ts";/gm;

const STAND_INS = `
function standIn(load) {
  let record;
  const loaded = () => (record ??= load());
  return new Proxy({}, {
    get: (_, key) => loaded()[key],
    has: (_, key) => key in loaded(),
    ownKeys: () => Reflect.ownKeys(loaded()),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(loaded(), key),
  });
}
const standIns = (names, load) => Object.fromEntries(names.map((name) => [name, standIn(() => load()[name])]));
`;

/** The programs' names come from the library, which must have been built. */
function lazyImport(_, list, file) {
  const names = Object.keys(require(`../dist/programs/${file}.js`)[list]);
  return `const ${list} = standIns(${JSON.stringify(names)}, () => require("./${file}.ts").${list});`;
}

/** Neither a hook nor a proxy reads transcripts or other agents' rules, or tries an agent. */
export const withoutReaders = {
  name: "without-readers",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(readers|trial)\.ts$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : undefined,
    ),
};

export const lazyRecords = {
  name: "lazy-records",
  setup: ({ onLoad }) =>
    onLoad({ filter: /programs[\\/]_catalogue\.ts$/ }, ({ path }) => ({
      contents: STAND_INS + readFileSync(path, "utf8").replace(IMPORT, lazyImport),
      loader: "ts",
    })),
};
