// Calls made from the patterns of the policies under test and from the program records, so that a new feature of
// either is tried without a change here.

import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { CATEGORIES, effectOf } from "../../src/model/categories.ts";
import { optionsOf } from "../../src/programs/_options.ts";
import { SHOP } from "./index.ts";
import { allRecords } from "./programs.ts";

const RECORDS = allRecords();
const PATH_CATEGORIES = ["edit_file", ...Object.keys(CATEGORIES).filter(effectOf)];
const PLACES = [
  { workspace: "/t", home: "/t/a" },
  { workspace: "/home/dev", home: "/home/dev" },
  { workspace: "/", home: "/a/b" },
  { workspace: "C:\\Shop", home: "C:\\Users\\Dev", flavour: "windows" },
];

const withValue = ([name, { takes }]) => (takes === 1 ? `${name} x` : name);
const filled = (pattern, fills) => fills.map((fill) => pattern.replace(/\*+/g, fill).replaceAll("?", "a").trim());
const sample = (items, count, seed) =>
  items.filter((_, index) => (index + seed) % Math.ceil(items.length / count) === 0);

/** The line with its options moved, and with what its program's record says can be written otherwise. */
function respellings(line, seed) {
  const [program, ...rest] = line.split(" ");
  const own = RECORDS.filter(({ path }) => path[0] === program && path.slice(1).every((name) => rest.includes(name)));
  const options = own.flatMap(({ record }) => [...optionsOf(record)]);
  const swapped = (from, to) => [program, ...rest].map((word) => (word === from ? to : word)).join(" ");
  const globals = own.slice(0, 1).flatMap(({ record }) => [...optionsOf(record)]);
  const special = globals.filter(([, spec]) => spec.isRisky || spec.isNeutral || spec.changesDirectory);
  return [
    [program, ...rest.toReversed()].join(" "),
    [program, ...rest.filter((word) => word[0] !== "-"), "x", ...rest.filter((word) => word[0] === "-")].join(" "),
    ...sample(special, 4, seed).map((option) => [program, withValue(option), ...rest].join(" ")),
    ...options.flatMap(([name, { names }]) => (rest.includes(name) ? names.map((other) => swapped(name, other)) : [])),
    ...own.flatMap(({ path, aliases }) => aliases.map((alias) => swapped(path.at(-1), alias))),
  ];
}

const RUNNERS = RECORDS.filter(({ record }) => record.runs && (record.runs.after ?? 0) < 2).map(({ path, record }) =>
  [...path, ...Array(record.runs.after ?? 0).fill("1")].join(" "),
);
const EXAMPLES = RECORDS.flatMap(({ record }) => Object.values(record.examples ?? {}).flat());
const usingFiles = (access) =>
  RECORDS.filter(({ record }) => record.operands === `${access}...`).map(({ path }) => path.join(" "));
const FILE_USERS = ["read", "write", "delete", "list"].flatMap((access) => usingFiles(access).slice(0, 1));

function linesFrom(patterns, seed) {
  const lines = [...new Set([...patterns, "a"].flatMap((pattern) => filled(pattern, ["", "a", "$V"])))].filter(Boolean);
  const openings = [
    ...patterns.flatMap((pattern) => filled(pattern, [""])),
    ...sample(RUNNERS, 3, seed),
    "sudo",
    "X=1",
  ];
  return [
    ...lines.flatMap((line) => [
      line,
      `/bin/${line}`,
      `${line}; true`,
      `${line.split(" ")[0]} $V`,
      ...respellings(line, seed),
      ...openings.map((opening) => `${opening} ${line}`),
    ]),
    ...sample(EXAMPLES, 8, seed),
    ...["git push -f origin main", "git push origin main", "rm -rf a", "git ls-remote", "x git push -f a"],
    ...["#", "a &&", "true"],
  ];
}

function pathsFrom(patterns) {
  const paths = patterns.flatMap((pattern) =>
    pattern === "@secrets" ? ["a/.env", "a/.env.sample"] : filled(pattern, ["a", "b"]),
  );
  const parents = paths.map((path) => path.replace(/\/?[^/]*$/, ""));
  return [...new Set([...paths, ...parents, ...paths.map((path) => path.toUpperCase()), ".", "..", "x", "/x"])].filter(
    Boolean,
  );
}

/** `rules` are those of both policies. `seed` picks among the records. */
export function plansFrom(rules, seed) {
  const patternsUnder = (test) => [...new Set(rules.filter(({ key }) => test(key)).map(({ pattern }) => pattern))];
  const isPathKey = (key) => key.includes("*") || key === "write_file" || effectOf(key);
  const commands = patternsUnder((key) => ["bash", "*", "sandbox"].includes(key));
  const paths = pathsFrom(patternsUnder(isPathKey));
  const written = [
    ...linesFrom(commands, seed).map((line) => ["bash", line]),
    ...commands.flatMap((pattern) => filled(pattern, ["a"])).map((line) => ["sandbox", line]),
    ...paths.flatMap((path) => [
      ...PATH_CATEGORIES.map((category) => [category, path]),
      ["copy_file", `x -> ${path}`],
      ...["a >", "a <", "a", "grep -r a", "rm -r", "mv x", ...FILE_USERS].flatMap((start) =>
        [path, `${path}*`].map((operand) => ["bash", `${start} ${operand}`]),
      ),
    ]),
    ...FILE_USERS.map((start) => ["bash", `${start} "$V"`]),
    ...["mcp_a", "mcp_b", "other", "skill", "web_fetch"].flatMap((category) =>
      ["a", "ba"].map((text) => [category, text]),
    ),
  ].map(([category, subject]) => callFromSubject(category, subject));
  const plain = callFromSubject("bash", "a");
  const calls = [
    ...written,
    { ...callFromSubject("mcp_a_b_c", "{}"), isRespelt: true },
    callFromSubject("mcp_a-b_c", "{}"),
    { ...plain, operations: [{ type: "named", category: "mcp_a", subject: "{}", isPartial: true }] },
    ...[{ url: "https://a/" }, { path: "a/b/c" }].map((input) => ({
      ...callFromSubject("mcp_a", JSON.stringify(input)),
      input,
    })),
    { ...callFromSubject("TodoWrite", "{}"), isBookkeeping: true },
    { ...callFromSubject("deploy", "{}"), asksPerson: "question" },
    { ...plain, title: "t" },
    { ...plain, tool: "deploy" },
    { ...plain, operations: [...plain.operations, { type: "escalation", subject: "a" }] },
    ...patternsUnder((key) => key === "kind").map((kind) => ({ ...callFromSubject("read", "a"), kind })),
  ];
  return [
    ...calls.map((call) => planCall(call, SHOP)),
    ...PLACES.flatMap((place) =>
      paths.flatMap((path) =>
        ["edit", "read", "delete_file"].map((category) => planCall(callFromSubject(category, path), place)),
      ),
    ),
    ...paths.map((path) =>
      planCall(callFromSubject("read", `../${path}`), { ...SHOP, workspace: "/t/a", roots: ["/t"] }),
    ),
  ];
}
