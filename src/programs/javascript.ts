// JavaScript's runtimes, and its package managers other than npm.

import {
  ACCOUNT,
  byScriptName,
  CACHE,
  each,
  group,
  handingTo,
  INSTALLS,
  NETWORK,
  onNames,
  PROJECT_CODE,
  PUBLISHES,
  RUNS_URL,
  running,
  withVersion,
} from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records, Runner } from "./_record.ts";

const PACKAGE_RUNNER: Runner = { as: "runner", takesPackage: true };
const PUBLISH = "--tag= --access= --otp= --dry-run";

/** `pnpm tsc` runs the project's script of that name, or else the program. */
const SCRIPT_OR_PROGRAM: ProgramRecord = { does: PROJECT_CODE, runs: { as: "runner" } };

const PNPM_INSTALL = `-P|--prod|--production -D|--dev|--save-dev -O|--save-optional -E|--save-exact --save-peer --no-optional
  --frozen-lockfile --no-frozen-lockfile --lockfile-only --fix-lockfile --offline --prefer-offline --ignore-scripts
  -f|--force --shamefully-hoist --workspace --allow-build= -L|--latest -i|--interactive --depth=`;

const PNPM_DLX: ProgramRecord = {
  options: "--package= --allow-build= -c|--shell-mode -s|--silent --reporter=",
  runs: { ...PACKAGE_RUNNER, joins: "-c" },
};

const PNPM: ProgramRecord = withVersion("-v|--version", {
  options: `-g|--global --registry= --store-dir= --virtual-store-dir= --lockfile-dir= --modules-dir= --global-dir=
    --userconfig= --package= -c|--shell-mode --ignore-workspace --test-pattern= --changed-files-ignore-pattern=`,
  neutralOptions: `-F|--filter= --filter-prod= -r|--recursive -w|--workspace-root --include-workspace-root -s|--silent
    --reporter= --loglevel= --parallel --sequential --stream --aggregate-output --workspace-concurrency= --if-present
    --bail --no-bail --color --no-color --fail-if-no-match --resume-from=`,
  directoryOptions: "-C|--dir|--prefix=",
  ...byScriptName(["", "run"], "publish|unpublish|deprecate|release, dist-tag|owner add|rm, run release"),
  printsFolder: { root: "node_modules" },
  lendsOptions: true,
  ...SCRIPT_OR_PROGRAM,
  subcommands: {
    ...each(
      "install|i add update|up|upgrade install-test|it link|ln unlink|dislink dedupe prune rebuild|rb fetch import",
      { options: PNPM_INSTALL, does: INSTALLS },
    ),
    "remove|rm|uninstall|un|uni": onNames(INSTALLS, PNPM_INSTALL),
    ...each("run|run-script test|t|tst start pack create init deploy version", { does: PROJECT_CODE }),
    publish: { options: `${PUBLISH} --publish-branch= --no-git-checks -f|--force --json`, does: PUBLISHES },
    ...each("unpublish deprecate dist-tag owner", { does: PUBLISHES }),
    ...each("audit outdated view|v|info|show list|ls|ll|la why licenses", onNames(NETWORK)),
    "config|c": group(ACCOUNT, "set get delete list"),
    store: group("works on the store", "status add prune path"),
    exec: { runs: { as: "runner", joins: "-c", moves: "-r -F --filter-prod -w" } },
    dlx: PNPM_DLX,
    "recursive|multi|m": { runs: { as: "runner" }, inspect: ({ operands }) => handingTo("pnpm -r", operands) },
  },
});

/** Yarn's `exec` takes its first word as shell text. */
function inspectYarnExec({ operands }: Invocation): Inspection {
  const [first] = operands;
  return first && /\s/.test(first.text) ? running([], [first]) : running(operands);
}

const YARN_INSTALL = `-D|--dev -P|--peer -O|--optional -E|--exact -T|--tilde -W|--ignore-workspace-root-check --force
  --frozen-lockfile --immutable --production? --ignore-scripts --ignore-engines --mode=`;

// Even `yarn --version` runs the copy of Yarn that the project names.
const YARN: ProgramRecord = {
  options: `-v|--version --registry= --cache-folder= --modules-folder= --global-folder= --link-folder= --mutex= --proxy=
    --https-proxy= --network-timeout= --network-concurrency= --use-yarnrc=`,
  neutralOptions: "-s|--silent --verbose --json --offline --prefer-offline --non-interactive --no-progress",
  directoryOptions: "--cwd=",
  ...byScriptName(["", "run"], "publish|release, run release"),
  lendsOptions: true,
  ...SCRIPT_OR_PROGRAM,
  subcommands: {
    ...each("install add remove upgrade up link unlink dedupe", { options: YARN_INSTALL, does: INSTALLS }),
    ...each("test start pack create init version", { does: PROJECT_CODE }),
    ...each("audit outdated info list why", onNames(NETWORK)),
    publish: { options: `${PUBLISH} --new-version= --message=`, does: PUBLISHES },
    npm: group(NETWORK, "audit info login logout whoami tag", {
      publish: { options: `${PUBLISH} --tolerate-republish`, does: PUBLISHES, sameAs: "yarn publish" },
    }),
    global: group(INSTALLS, "add remove upgrade list bin dir"),
    cache: group(CACHE, "clean|clear list dir"),
    config: group(ACCOUNT, "set get delete unset list"),
    run: { ...SCRIPT_OR_PROGRAM, options: "-T|--top-level -B|--binaries-only --inspect? --inspect-brk? --require=" },
    exec: { runs: { as: "runner" }, inspect: inspectYarnExec },
    dlx: { options: "-p|--package= -q|--quiet", runs: PACKAGE_RUNNER },
    workspace: { runs: { as: "runner", moves: true }, inspect: ({ operands }) => handingTo("yarn", operands.slice(1)) },
    workspaces: group(PROJECT_CODE, "list info focus", {
      "foreach|run": {
        options: `-A|--all -R|--recursive -W|--worktree -v -p|--parallel -i|--interlaced -t|--topological
          --topological-dev --no-private -n|--dry-run --since? --from= -j|--jobs= --include= --exclude=`,
        runs: { as: "runner", moves: true },
        inspect: ({ operands }) => handingTo("yarn", operands),
      },
    }),
  },
};

const BUN_X: ProgramRecord = {
  options: "-b|--bun -p|--package= --no-install --silent --verbose",
  runs: PACKAGE_RUNNER,
};

const BUN: ProgramRecord = withVersion("-v|--version", {
  options: `-b|--bun --watch --hot --smol -r|--preload|--require|--import= -e|--eval= -p|--print= -c|--config? -d|--define=
    --conditions= --port= --shell= --tsconfig-override= --registry=`,
  neutralOptions: "-F|--filter= --silent --if-present --elide-lines=",
  directoryOptions: "--cwd=",
  ...byScriptName(["", "run"], "publish, run release"),
  interprets: { inline: "-e -p" },
  fileOptions: { read: "--env-file=" },
  lendsOptions: true,
  ...SCRIPT_OR_PROGRAM,
  subcommands: {
    ...each("install|i add|a remove|rm|uninstall|r update link unlink upgrade", {
      options: `-g|--global -d|-D|--dev|--development -E|--exact -f|--force -p|--production --optional --peer
        --frozen-lockfile --ignore-scripts --trust --dry-run --no-save`,
      does: INSTALLS,
    }),
    ...each("test build create|c init", { does: PROJECT_CODE }),
    ...each("audit outdated info why", { does: NETWORK }),
    publish: { options: PUBLISH, does: PUBLISHES },
    pm: group("works on packages", "ls bin cache hash pack trust untrusted version whoami"),
    run: SCRIPT_OR_PROGRAM,
    exec: { runs: { as: "runner", joins: true } },
    x: BUN_X,
  },
});

const DENO_RUN: ProgramRecord = {
  options: `-A|--allow-all -R|--allow-read? -W|--allow-write? -N|--allow-net? -E|--allow-env? -S|--allow-sys? --allow-run?
    --allow-ffi? -c|--config= --import-map= --cert= --location= --seed= -r|--reload? --watch? --no-check? -g|--global`,
  fileOptions: { read: "--env-file?" },
  does: PROJECT_CODE,
};

export const JAVASCRIPT: Records = {
  pnpm: PNPM,
  pnpx: { ...PNPM_DLX, sameAs: "pnpm dlx" },
  "yarn|yarnpkg": YARN,
  bun: BUN,
  bunx: { ...BUN_X, sameAs: "bun x" },
  deno: withVersion("-V|-v|--version", {
    options: "-L|--log-level=",
    publishes: { [PUBLISHES]: "publish|deploy" },
    runsRemoteCode: { [RUNS_URL]: "run|install https?:.*" },
    examples: { "@remote-code": ["deno run https://example.com/a.ts"] },
    neutralOptions: "-q|--quiet",
    lendsOptions: true,
    subcommands: {
      run: { ...DENO_RUN, interprets: { inline: "" } },
      eval: { ...DENO_RUN, interprets: { inline: true } },
      ...each("test bench serve repl task compile check lint fmt doc info", DENO_RUN),
      ...each("install|i add remove uninstall upgrade", { ...DENO_RUN, does: INSTALLS }),
      publish: { options: "--token= --dry-run --allow-dirty", does: PUBLISHES },
    },
  }),
  "node|nodejs": withVersion("-v|--version", {
    options: `-e|--eval= -p|--print= -pe= -c|--check -i|--interactive -r|--require= --import= -C|--conditions=
      --loader|--experimental-loader= --input-type= --run= --test --test-name-pattern= --test-reporter= --watch
      --watch-path= --inspect? --inspect-brk? --no-warnings --enable-source-maps`,
    fileOptions: { read: "--env-file= --env-file-if-exists=" },
    syntax: "posix",
    does: "runs a script",
    interprets: { inline: "-e -p -pe", others: "-c --run --test" },
    examples: { looking: ["node --version", "node -v"], acting: ["node a.js --version", "node -r ./a.js -v", "node"] },
  }),
  corepack: withVersion("-v|--version", {
    runs: PACKAGE_RUNNER,
    subcommands: each("enable disable install prepare use up pack cache", { does: INSTALLS }),
  }),
};
