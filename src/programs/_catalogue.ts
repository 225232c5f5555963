// Every record, by each of its names. In the bundles, scripts/lazy-records.js replaces `PROGRAMS` and `fileOf`,
// so that each file of records loads on first use.

import { remembered } from "../base/bounded.ts";
import type { CommandClass } from "../model/classes.ts";
import type { ProgramRecord, Records } from "./_record.ts";
import { ACP_FX } from "./acp-fx.ts";
import { AG } from "./ag.ts";
import { ARCHIVES } from "./archives.ts";
import { AWK } from "./awk.ts";
import { BUILTINS } from "./builtins.ts";
import { BYTES } from "./bytes.ts";
import { CLOUD } from "./cloud.ts";
import { COPIERS } from "./copiers.ts";
import { DATABASES } from "./databases.ts";
import { DISKS } from "./disks.ts";
import { CONTAINERS } from "./docker.ts";
import { DOWNLOADS } from "./downloads.ts";
import { ENVIRONMENTS } from "./environments.ts";
import { FD } from "./fd.ts";
import { FIND } from "./find.ts";
import { FORGES } from "./forges.ts";
import { GH } from "./gh.ts";
import { GIT } from "./git.ts";
import { GO } from "./go.ts";
import { GREP } from "./grep.ts";
import { HOSTING } from "./hosting.ts";
import { INFRASTRUCTURE } from "./infrastructure.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { JAVASCRIPT } from "./javascript.ts";
import { JSON_TOOLS } from "./jq.ts";
import { KUBERNETES } from "./kubernetes.ts";
import { LISTERS } from "./listers.ts";
import { MACHINE } from "./machine.ts";
import { MIGRATIONS } from "./migrations.ts";
import { NPM } from "./npm.ts";
import { PARALLEL } from "./parallel.ts";
import { PYTHON } from "./python.ts";
import { READERS } from "./readers.ts";
import { REGISTRIES } from "./registries.ts";
import { REMOTE_COPIERS } from "./remote-copiers.ts";
import { RG } from "./rg.ts";
import { RTK } from "./rtk.ts";
import { RUBY } from "./ruby.ts";
import { RUST } from "./rust.ts";
import { SED } from "./sed.ts";
import { SOCKETS } from "./sockets.ts";
import { SSH } from "./ssh.ts";
import { STORAGE } from "./storage.ts";
import { SYSTEM } from "./system.ts";
import { TAR } from "./tar.ts";
import { TASKS } from "./tasks.ts";
import { VERSIONS } from "./versions.ts";
import { VIEWERS } from "./viewers.ts";
import { WRAPPERS } from "./wrappers.ts";
import { WRITERS } from "./writers.ts";

export interface Named {
  /** Its main name. */
  name: string;
  record: ProgramRecord;
}

export const PROGRAMS: Records = {
  ...ACP_FX,
  ...AG,
  ...ARCHIVES,
  ...AWK,
  ...BUILTINS,
  ...BYTES,
  ...COPIERS,
  ...DOWNLOADS,
  ...FD,
  ...FIND,
  ...GREP,
  ...JSON_TOOLS,
  ...LISTERS,
  ...READERS,
  ...REMOTE_COPIERS,
  ...RG,
  ...SED,
  ...SYSTEM,
  ...TAR,
  ...VIEWERS,
  ...WRITERS,
  ...WRAPPERS,
  ...GIT,
  ...GH,
  ...SSH,
  ...PARALLEL,
  ...NPM,
  ...JAVASCRIPT,
  ...PYTHON,
  ...GO,
  ...RUST,
  ...RUBY,
  ...TASKS,
  ...CONTAINERS,
  ...KUBERNETES,
  ...CLOUD,
  ...VERSIONS,
  ...DATABASES,
  ...MIGRATIONS,
  ...DISKS,
  ...MACHINE,
  ...INFRASTRUCTURE,
  ...HOSTING,
  ...STORAGE,
  ...REGISTRIES,
  ...SOCKETS,
  ...INTERPRETERS,
  ...ENVIRONMENTS,
  ...RTK,
  ...FORGES,
};

const fileOf = (_name: string): Records => PROGRAMS;

const indexes = new WeakMap<Records, Map<string, Named>>();

function indexOf(records: Records): Map<string, Named> {
  const index = new Map<string, Named>();
  for (const [key, record] of Object.entries(records)) {
    const names = key.split("|");
    const named = { name: names[0] ?? "", record };
    for (const name of names) index.set(name, named);
  }
  return index;
}

const byName = (records: Records): ReadonlyMap<string, Named> => remembered(indexes, records, indexOf);

/** The name that a program goes by on any system: `/usr/bin/Git.exe` is `git`. */
export function programName(written: string): string {
  if (/^[a-z\d_-]+$/.test(written)) return written;
  const start = Math.max(written.lastIndexOf("/"), written.lastIndexOf("\\")) + 1;
  return written
    .slice(start)
    .toLowerCase()
    .replace(/(?<=.)\.(exe|cmd|bat|com|ps1)$/, "");
}

export const recordOf = (name: string): Named | undefined => byName(fileOf(name)).get(name);

export function subcommandOf(
  { subcommands, abbreviates }: ProgramRecord,
  written: string,
): (Named & { isAbbreviated?: true }) | undefined {
  if (!subcommands) return undefined;
  const index = byName(subcommands);
  const exact = index.get(written);
  if (exact || !abbreviates || written === "") return exact;
  const completions = new Set<Named>();
  for (const [name, named] of index) if (name.startsWith(written)) completions.add(named);
  const [only, other] = completions;
  return only && !other ? { ...only, isAbbreviated: true } : undefined;
}

/** Every program and subcommand, with the names that lead to it. */
export function everyRecord(records = PROGRAMS, above: string[] = []): { names: string[]; record: ProgramRecord }[] {
  return Object.entries(records).flatMap(([key, record]) => {
    const names = [...above, key.split("|", 1)[0] ?? ""];
    return [{ names, record }, ...everyRecord(record.subcommands ?? {}, names)];
  });
}

/** A few plain lines that are in a class. The first ones are in no other. */
export function examplesIn(commandClass: CommandClass): string[] {
  if (commandClass === "@readonly") return examplesThatLook("");
  const all = everyRecord().flatMap(({ record }) => Object.entries(record.examples ?? {}));
  const lines = (isOwn: boolean): string[] =>
    all.flatMap(([key, some]) => (key.startsWith("@") && (key === commandClass) === isOwn ? some : []));
  const others = new Set(lines(false));
  return [...new Set(lines(true))].sort((a, b) => Number(others.has(a)) - Number(others.has(b)));
}

/** Lines that `@readonly` matches: this program's, or if it has none a few of the plainest. */
export function examplesThatLook(name: string): string[] {
  const own = everyRecord({ [name]: recordOf(name)?.record ?? {} }).flatMap(
    ({ record }) => record.examples?.looking ?? [],
  );
  return own.length > 0 ? own : ["ls", "cat README.md", "git status", "date"];
}
