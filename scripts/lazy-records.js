// Building every program's record takes longer than judging a call, which needs two or three of them. So in the hook's
// bundle, the lists of records give way to stand-ins, each of which loads its record's file when it is first read.
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const RECORDS = "programs";

const STAND_IN = `
function standIn(load) {
  let record;
  const loaded = () => (record ??= load());
  return new Proxy({}, {
    get: (_, key) => loaded()[key],
    has: (_, key) => key in loaded(),
    ownKeys: () => Reflect.ownKeys(loaded()),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(loaded(), key),
  });
}`;

const compiled = (file) => import(pathToFileURL(resolve("dist", RECORDS, file)));

/** For each record in the folders beneath, an expression that loads it. */
async function findRecords() {
  const found = new Map();
  const files = readdirSync(join("dist", RECORDS), { recursive: true });
  for (const file of files.filter((name) => name.endsWith(".js") && !name.startsWith("_")).sort()) {
    const source = `require(${JSON.stringify(resolve("src", RECORDS, file.replace(/\.js$/, ".ts")))})`;
    for (const [name, value] of Object.entries(await compiled(file))) {
      found.set(value, `${source}.${name}`);
      for (const [key, record] of Object.entries(value))
        if (!found.has(record)) found.set(record, `${source}.${name}[${JSON.stringify(key)}]`);
    }
  }
  return found;
}

/** It reads the library, which must have been built. A list that holds a record of its own is left as it is. */
export const lazyRecords = {
  name: "lazy-records",
  setup({ onLoad }) {
    onLoad({ filter: /programs[\\/]_(tools|utilities)\.ts$/ }, async ({ path }) => {
      const [lists, found] = [await compiled(basename(path).replace(/\.ts$/, ".js")), await findRecords()];
      const isFound = (record) => typeof record === "object" && found.has(record);
      if (!Object.values(lists).every((list) => typeof list === "object" && Object.values(list).every(isFound)))
        return undefined;
      const memberOf = ([key, record]) => `${JSON.stringify(key)}: standIn(() => ${found.get(record)})`;
      const exported = Object.entries(lists).map(
        ([name, list]) => `export const ${name} = { ${Object.entries(list).map(memberOf)} };`,
      );
      return { contents: [STAND_IN, ...exported].join("\n"), loader: "js" };
    });
  },
};
