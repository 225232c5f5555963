// Which files can be lost without harm, and which a machine or a person cannot do without.

import { words } from "../base/text.ts";
import { isWithin } from "../model/place.ts";
import type { FileUse, Situation } from "./_record.ts";
import { literalWord, type Word } from "./_words.ts";

const anyOf = (names: string): string => `(${words(names).join("|")})`;

/** Names that only tools give. */
const MADE_BY_TOOLS = new RegExp(
  `/${anyOf(String.raw`node_modules bower_components __pycache__ __pypackages__ \.?venv[\w.-]* htmlcov DerivedData Pods CMakeFiles
    cmake-build-[^/]* _build dist-newstyle zig-out elm-stuff storybook-static playwright-report test-results TestResults Caches
    \.[\w.-]*cache [\w.]+[-_]cache \.DS_Store Thumbs\.db \.coverage[^/]* bazel-(bin|out|testlogs)
    \.(next|nuxt|output|svelte-kit|astro|turbo|vite|angular|expo|docusaurus|nyc_output|tox|nox|eggs|hypothesis|ipynb_checkpoints)
    \.(gradle|build|cxx|dart_tool|stack-work|terraform|serverless|aws-sam|pnpm-store|tmp|temp) _cacache _npx go-build pkg/mod
    \.m2/repository \.cargo/registry var/lib/apt/lists var/cache
    [^/]*\.(egg-info|py[co]|o|obj|class|tsbuildinfo|log|tmp|temp|swp|bak|orig|rej|out|test|prof|pid) [^/]*~`)}(/|$)`,
);
/** Names that mean output in a project, though not among its sources. */
const OUTPUT = new RegExp(
  `(?<!/(src|\\.git)(/.*)?)/${anyOf(`(dist|build|out|tmp|temp|coverage|scratch)([-_.][^/]*)? [^/]*[-_](tmp|temp|build|dist|output) target bin obj
    vendor deps _site logs? cache output generated artifacts Debug Release`)}(/|$)`,
);
const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders|dev\/shm)\/.|\/appdata\/local\/temp\/./i;
const SYSTEM = /^(\/private)?\/(bin|boot|dev|etc|lib\w*|s?bin|sys|usr|var|opt|srv|System|Library|Applications)(\/|$)/;
const VITAL_FILE =
  /^\/(etc\/(passwd|shadow|group|sudoers|fstab)$|boot\/|(usr\/)?(s?bin|lib\w*)\/|proc\/sysrq-trigger)|\/\.git\/(HEAD|index|objects\/.*)$|\/\.ssh\/id_[^/.]*$/;
const DEVICE = /^\/dev\/((sd|hd|vd|xvd)[a-z]|nvme|mmcblk|r?disk|md\d|dm-|loop\d|mapper\/|k?mem$|root$)/;
const DATABASE = /\/(?![^/]*test)[^/]*\.(db|sqlite3?|tfstate)$/;
const FILE_ENDING =
  /[^/.]\.(txt|md|json|ya?ml|toml|lock|sum|mod|[cm]?[jt]sx?|py|go|rs|rb|java|[ch]|sh|html|css|zip|t?gz|png)$/;

export const looksLikeFile = (path: string): boolean => FILE_ENDING.test(path);

export function isDisposable(word: Word, situation: Situation): boolean {
  const { workspace, home } = situation.place;
  const path = situation.pathOf(word);
  if (isWithin(workspace, path) || isWithin(home, path)) return false;
  // A project or a home folder may itself lie under /tmp or build, so only the names beneath it count.
  const root = [workspace, home].find((folder) => folder !== "/" && isWithin(path, folder));
  const rest = path.slice(root?.length ?? 0);
  if (MADE_BY_TOOLS.test(rest) || (!root && TEMPORARY.test(path))) return true;
  const isInProject = root ? root !== home || /^\/[^./][^/]*\/./.test(rest) : !SYSTEM.test(path) && /.\/./.test(path);
  return isInProject && OUTPUT.test(rest.slice(-300));
}

/** The root, a home folder, or one of the system's. */
export function isVitalFolder(word: Word, situation: Situation): boolean {
  const { workspace, home } = situation.place;
  const path = situation.pathOf(word).replace(/(.)\/[*x]$/, "$1");
  if (path === "/tmp") return false;
  if (isWithin(home, path) || /^\/[^/]*$/.test(path)) return path !== workspace || path === home;
  return SYSTEM.test(path) && !isWithin(path, workspace) && !/^\/(var|opt|srv|private|usr\/local)\/.*\/./.test(path);
}

export function lossByWriting(path: string): string | undefined {
  if (DEVICE.test(path)) return `overwrites the device ${path}`;
  return VITAL_FILE.test(path) ? `overwrites ${path}` : undefined;
}

function lossByRemoving({ word, tree }: FileUse, situation: Situation): string | undefined {
  if (word.standsFor)
    return lossOf(
      word.standsFor.map((found) => ({ ...found, access: "delete", tree: { include: found.tree?.include } })),
      situation,
    );
  const path = situation.pathOf(word);
  if (VITAL_FILE.test(path) || path.startsWith("/etc/")) return `removes ${word.text}`;
  // What git tracks, it can bring back.
  if (tree?.skipsIgnored || word.text === "" || isDisposable(word, situation)) return undefined;
  if (DATABASE.test(path)) return `removes the database ${word.text}`;
  if (!situation.takesAll && (!tree || looksLikeFile(path) || situation.isFile(path))) return undefined;
  const isOutput = (name: string): boolean => isDisposable(literalWord(`${path}/${name}`), situation);
  const takesOnlyOutput = tree?.include?.length && tree.include.every(isOutput) && !isVitalFolder(word, situation);
  return takesOnlyOutput ? undefined : `removes the files in ${word.text}`;
}

function lossBy(use: FileUse, situation: Situation): string | undefined {
  const { word, access } = use;
  if (access === "delete") return lossByRemoving(use, situation);
  if (access === "write") return lossByWriting(situation.pathOf(word));
  return access === "move" && (isVitalFolder(word, situation) || /(^|\/)\.git\/?$/.test(word.text))
    ? `moves ${word.text} away`
    : undefined;
}

/** What is lost for good when these files are used so, to follow "it". */
export function lossOf(files: readonly FileUse[], situation: Situation): string | undefined {
  for (const use of files) {
    const loss = lossBy(use, situation);
    if (loss) return loss;
  }
  return undefined;
}
