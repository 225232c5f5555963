// Compiles a policy into its tables. Each is built when it is first asked for.

import { remembered } from "../base/bounded.ts";
import { categoryNamed, KNOWN_NAMES } from "../model/categories.ts";
import { isCommandClass } from "../model/classes.ts";
import { isRelative, type Place } from "../model/place.ts";
import { SECRETS } from "../model/secret-files.ts";
import { RANK } from "../model/verdict.ts";
import { anyExcept, DIVIDER, STAR, WRITTEN } from "../pattern/alphabet.ts";
import { climbs, HAS_NO_TARGET, NEVER_A_PATH } from "../pattern/paths.ts";
import { ANYTHING, compile, type Pattern } from "../pattern/pattern.ts";
import type { TableChoice, TableName, Variant } from "../plan/check.ts";
import { bashRows, innerProgramRows, operatorRows, riskyOptionRows, spellingLists } from "./command-tables.ts";
import type { Tables } from "./evaluate.ts";
import { exactRows } from "./exact.ts";
import {
  categoryRows,
  NO_OBJECTION,
  NO_RULE,
  objecting,
  pathRow,
  type Source,
  subjectRow,
  toolRow,
  withKindRule,
} from "./rows.ts";
import { isExplicit, isExplicitDeny, type Policy, RESERVED_KEYS, type Rule, rankOf, singlesOut } from "./rules.ts";
import { holdsIn, reaching } from "./selection.ts";
import type { List, Row, Table } from "./table.ts";
import { tableOfLists } from "./table.ts";

export interface TableSpec {
  /** What its texts are, which is how a witness is made of one. */
  texts: "command" | "canonical" | "naming" | "path" | "beneath" | "tool" | "title" | "identity" | "subject";
  /** Set on the table that gives a category its verdict. The others only add to that. */
  category?: string;
  lists(source: Source): List[];
}

const SILENT = tableOfLists([{ id: "0 ", rows: [NO_OBJECTION] }]);
const CACHE_SIZE = 500;
const DIVIDED_TWICE = compile([STAR + DIVIDER + STAR + DIVIDER + STAR]);
const HAS_CATEGORY = compile(["", ...KNOWN_NAMES].map((name) => name + DIVIDER + STAR));
const NOT_DIVIDED = compile([anyExcept(DIVIDER)]);

const NEVER: Partial<Record<TableSpec["texts"], Pattern[]>> = {
  path: NEVER_A_PATH,
  beneath: [...NEVER_A_PATH, HAS_NO_TARGET],
  canonical: [
    DIVIDED_TWICE,
    NOT_DIVIDED,
    compile([STAR + WRITTEN + STAR + WRITTEN + STAR, STAR + WRITTEN + STAR + DIVIDER + STAR]),
  ],
  naming: [DIVIDED_TWICE, NOT_DIVIDED],
  tool: [DIVIDED_TWICE, NOT_DIVIDED, HAS_CATEGORY],
};

/** The twins that tables over each kind of text have. */
const VARIANTS: Partial<Record<TableSpec["texts"], Variant[]>> = {
  path: ["any case", "other root"],
  beneath: ["any case", "other root"],
};

const table = (texts: TableSpec["texts"], rows: (source: Source) => Row[], category?: string): TableSpec => ({
  texts,
  category,
  lists: (source) => [{ id: "", rows: rows(source) }],
});
const verdicts = (texts: TableSpec["texts"], category: string, tool?: string): TableSpec =>
  table(texts, (source) => categoryRows(source, category, tool), category);

const isDeny = ({ verdict }: Rule): boolean => verdict === "deny";
const underKey = ({ rules }: Source, key: string): Rule[] => rules.filter((rule) => rule.key === key);
const pathRows = (rules: Rule[], source: Source): Row[] => rules.map((rule) => pathRow(rule, source));
const toolRows = (source: Source): Row[] =>
  source.rules.flatMap((rule) => (RESERVED_KEYS.has(rule.key) || categoryNamed(rule.key) ? [] : toolRow(rule, source)));
/** The denies that a folder's own path leads to, as `src` does to `src/generated/**`. */
const beneath = (select: (source: Source) => Rule[], counts = isExplicitDeny): TableSpec =>
  table("beneath", (source) => {
    const rows = objecting(
      select(source).map((rule) => pathRow(rule, source, isDeny(rule))),
      counts,
    );
    return rows.map((row) => (row.rule ? { ...row, rank: RANK.doubt } : row));
  });

const explicit = (category: string, counts = isExplicit): TableSpec =>
  table("path", (source) =>
    objecting(
      pathRows(reaching(source.rules, category, category === "edit" ? "write_file" : category), source),
      counts,
    ),
  );

/** `*.env` and its kind mean the same from any root. */
const isName = ({ pattern }: Rule): boolean => pattern === SECRETS || /^(\*\*\/|[*?])[^/]*$/.test(pattern);

export const TABLES: Record<TableName, TableSpec> = {
  bash: table("command", bashRows, "bash"),
  read: verdicts("path", "read"),
  write_file: verdicts("path", "edit", "write_file"),
  edit_file: verdicts("path", "edit", "edit_file"),
  list: verdicts("path", "list"),
  file_info: verdicts("path", "file_info"),
  glob: verdicts("path", "glob"),
  grep: verdicts("path", "grep"),
  open_file: verdicts("path", "open_file"),
  create_folder: verdicts("path", "create_folder"),
  delete_file: verdicts("path", "delete_file"),
  rename_file: verdicts("path", "rename_file"),
  copy_file: verdicts("path", "copy_file"),
  web_fetch: verdicts("subject", "web_fetch"),
  skill: verdicts("subject", "skill"),
  sandbox: verdicts("command", "sandbox"),
  "other tools": table("tool", (source) => withKindRule([NO_RULE, ...toolRows(source)], "other", source), "other"),

  "bash explicit": table("command", (source) => objecting(bashRows(source), isExplicit)),
  // A class is a fact about a command, and has no say on its other spellings.
  "bash patterns": table("command", (source) =>
    objecting(bashRows(source), (rule) => isExplicit(rule) && !isCommandClass(rule.pattern)),
  ),
  "bash explicit denies": table("command", (source) => objecting(bashRows(source), isExplicitDeny)),
  "bash denied spellings": {
    texts: "canonical",
    lists: (source) =>
      spellingLists(source).filter(({ rows }) => rows[1]?.rank !== RANK.askByName && rows[1]?.rank !== RANK.pass),
  },
  "bash operators": table("command", operatorRows),
  "bash spellings": { texts: "canonical", lists: spellingLists },
  "bash inner programs": table("naming", innerProgramRows),
  "bash risky options": table("naming", riskyOptionRows),
  "sandbox escalations": table("command", (source) =>
    objecting(
      underKey(source, "sandbox").map((rule) => subjectRow(rule, "sandbox", source)),
      () => true,
    ),
  ),
  "read explicit": explicit("read"),
  "edit explicit": explicit("edit"),
  "list explicit": explicit("list"),
  "delete_file explicit": explicit("delete_file"),
  "rename_file explicit": explicit("rename_file"),
  "read explicit denies": explicit("read", isExplicitDeny),
  "edit explicit denies": explicit("edit", isExplicitDeny),
  "read denies": table("path", (source) => objecting(pathRows(underKey(source, "read"), source), isDeny)),
  "edit denies": table("path", (source) => objecting(pathRows(underKey(source, "edit"), source), isDeny)),
  "beneath a search": beneath(
    ({ rules }) => reaching(rules, "read"),
    (rule) => isExplicitDeny(rule) && !/^[*?]/.test(rule.pattern),
  ),
  "beneath read": beneath((source) => underKey(source, "read")),
  "beneath edit": beneath((source) => underKey(source, "edit")),
  "beneath delete_file": beneath(({ rules }) => reaching(rules, "delete_file")),
  "beneath rename_file": beneath(({ rules }) => reaching(rules, "rename_file")),
  "tool names": table("tool", (source) =>
    objecting(
      toolRows({ ...source, rules: source.rules.filter(({ key }) => key !== "*" && !key.startsWith("mcp_")) }),
      ({ verdict }) => verdict !== "allow",
    ),
  ),
  // Agents keep their own files in hidden folders of the home folder, and a rule names them only by such a path.
  "own files": table("path", (source) => [
    { pattern: ANYTHING, rank: RANK.pass },
    ...pathRows(
      source.rules.filter((rule) => rankOf(rule) > RANK.pass && /^(~|\/.*)\/\./.test(rule.pattern)),
      source,
    ),
  ]),
  "tool arguments": table("tool", (source) => objecting(toolRows(source), isExplicit)),
  "web_fetch explicit denies": table("subject", (source) =>
    objecting(categoryRows(source, "web_fetch"), isExplicitDeny),
  ),
  titles: table("title", (source) =>
    objecting(
      underKey(source, "title").map((rule) => subjectRow(rule, "title", source)),
      () => true,
    ),
  ),
  "exact denies": table("identity", (source) => exactRows(source, "deny")),
  "exact allows": table("identity", (source) => exactRows(source, "allow")),
};

export const twinsOf = (name: TableName): Variant[] =>
  (name !== "own files" && VARIANTS[TABLES[name].texts]) || (name === "other tools" ? ["respelt", "bookkeeping"] : []);

export const knowsClasses = (name: TableName): boolean => name.startsWith("bash") && TABLES[name].texts !== "naming";

/** An earlier file's rows, of which only these hold against a later file: denies, and if it is locked, explicit rules. */
function binding({ id, rows }: List): List {
  const bind = (row: Row): Row => {
    if (row.rule?.verdict === "deny") return row;
    const isLocked = row.rank > RANK.allow && row.rule?.isLocked && isExplicit(row.rule);
    if (!isLocked) return { ...row, rank: RANK.allow, rule: undefined };
    return row.rank === RANK.pass ? row : { ...row, rank: RANK.doubt };
  };
  return { id, rows: rows.map(bind) };
}

function asVariant(rows: readonly Row[], { variant, place, secret }: Source): readonly Row[] {
  if (secret === "may be")
    return objecting(
      rows.filter(({ pattern }) => pattern === ANYTHING),
      (rule) => rule.pattern === SECRETS,
    );
  if (variant === "bookkeeping")
    return rows.map((row) =>
      row.rank <= RANK.pass || (row.rule && singlesOut(row.rule)) ? row : { ...row, rank: RANK.pass },
    );
  if (variant !== "any case" && variant !== "other root") return rows;
  const dependsOnRoot = (rule: Rule): boolean =>
    isRelative(rule.pattern, place) && !isName(rule) && !climbs(rule.pattern, place);
  return objecting(
    rows,
    (rule) => isExplicit(rule) && rule.verdict !== "allow" && (variant === "any case" || dependsOnRoot(rule)),
  );
}

/** `stages` holds the rules of the first file, then of the first two, and so on. */
function build(stages: Rule[][], place: Place, { name, ...twin }: TableChoice): Table {
  const spec = TABLES[name];
  const lists = stages.flatMap((rules, stage) => {
    const source = { rules, place, ...twin };
    const own = spec.lists(source).map(({ id, rows }) => ({ id: `${stage} ${id}`, rows: asVariant(rows, source) }));
    return stage < stages.length - 1 ? own.map(binding) : own;
  });
  return tableOfLists(lists, NEVER[spec.texts]);
}

function tablesOf({ layers }: Policy, place: Place): Tables {
  const files = layers.map(({ rules }) => rules.filter((rule) => holdsIn(place, rule)));
  const stages = files.length > 0 ? files.map((_, last) => files.slice(0, last + 1).flat()) : [[]];
  const rules = stages.at(-1) ?? [];
  const patterns = new Set(rules.map(({ pattern }) => pattern));
  const [hasKinds, hasSecrets] = [rules.some(({ key }) => key === "kind"), patterns.has(SECRETS)];
  const twins = new Map<TableName, Map<string, Table>>();
  return (choice) => {
    if (choice.secret === "may be" && !hasSecrets) return SILENT;
    // Twins that would be alike are one table.
    const { name } = choice;
    const variant = choice.variant && twinsOf(name).includes(choice.variant) ? choice.variant : undefined;
    const classes = choice.classes?.filter((one) => patterns.has(one));
    const secret = hasSecrets ? choice.secret : undefined;
    const kind = hasKinds ? choice.kind : undefined;
    const key = (variant ?? "") + (classes?.join() ?? "") + (secret ?? "") + (kind === undefined ? "" : `=${kind}`);
    const byKey = remembered(twins, name, () => new Map<string, Table>());
    return remembered(byKey, key, () => build(stages, place, { name, kind, variant, classes, secret }), CACHE_SIZE);
  };
}

const compiled = new WeakMap<Policy, Map<string, Tables>>();

/** `place` must be normalised. It picks the `workspaces` and the path flavour, and resolves patterns that climb. */
export function compileTables(policy: Policy, place: Place): Tables {
  const byPlace = remembered(compiled, policy, () => new Map<string, Tables>());
  const key = `${place.workspace}\0${place.home}\0${place.flavour}`;
  return remembered(byPlace, key, () => tablesOf(policy, place), CACHE_SIZE);
}
