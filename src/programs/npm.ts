// npm and npx. npm has one list of options, and takes any of them with any subcommand.

import {
  ACCOUNT,
  byScriptName,
  CACHE,
  each,
  group,
  handingTo,
  INSPECTED_RUNNER,
  INSTALLS,
  NETWORK,
  onNames,
  PROJECT_CODE,
  PUBLISHES,
  RUNS,
  RUNS_URL,
  running,
  withVersion,
} from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const NEUTRAL = `-w|--workspace= -ws|--ws|--workspaces -iwr|--include-workspace-root --if-present -s|--silent -q|--quiet
  -d -dd|--verbose -ddd --loglevel= --json --color? --no-color --no-progress --no-fund --no-audit`;

const VALUED = `--access= --audit-level= --auth-type= --before|--enjoy-by= --ca= --cache= --cafile= -c|--call= --cert=
  --cidr= --cpu= --depth= --diff= --editor= --fetch-retries= --fetch-retry-factor= --fetch-retry-maxtimeout=
  --fetch-retry-mintimeout= --fetch-timeout= --git= --globalconfig= --heading= --https-proxy= --include=
  --install-strategy= --key= --libc= --local-address= -L|--location= --lockfile-version= --logs-dir= --logs-max=
  --maxsockets= -m|--message= --min-release-age= --node-gyp= --node-options= --noproxy= --omit= --only= --os= --otp=
  --pack-destination= -C|--prefix= --preid= --provenance-file= --proxy= --registry|--reg= --replace-registry-host=
  --save-prefix= --sbom-format= --sbom-type= --scope= --script-shell= --searchlimit= --shell= --tag= --tag-version-prefix=
  --umask= --user-agent= --userconfig= --viewer= --which=`;

const FLAGS = `-a|--all --audit --dry-run -f|--force --foreground-scripts --fund -g|--global --git-tag-version
  --no-git-tag-version --ignore-scripts --no-ignore-scripts --install-links --legacy-peer-deps -l|--long --offline
  --package-lock --no-package-lock --package-lock-only --prefer-offline --prefer-online --production --provenance
  -S|--save --no-save -B|--save-bundle -D|--save-dev -E|--save-exact -O|--save-optional --save-peer -P|--save-prod
  --strict-peer-deps --strict-ssl --no-strict-ssl -h|--help|--usage -y|--yes -n|--no|--no-yes`;

const EXEC: ProgramRecord = {
  runs: { ...INSPECTED_RUNNER, takesPackage: true, moves: "-w -ws" },
  inspect: ({ operands, given }) => {
    const calls = given("--call").flatMap(({ values }) => values);
    return running(operands, calls);
  },
};

/** A flag takes a following `true` as its value, which puts the subcommand of `npm --force true publish` one word on. */
function inspectFlagValue({ options, operands: [first, ...rest] }: Invocation): Inspection {
  const isValue = /^(true|false|null|always)$/.test(first?.text ?? "");
  return isValue ? handingTo("npm", [...rest, ...new Set(options.flatMap(({ written }) => written))]) : running([]);
}

// Every subcommand is here, since an abbreviation holds only if no other starts the same way.
const SUBCOMMANDS: Records = {
  ...each(
    `install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall ci|clean-install|ic|install-clean|isntall-clean
      install-test|it install-ci-test|cit|clean-install-test|sit link|ln dedupe|ddp prune rebuild|rb shrinkwrap
      approve-scripts deny-scripts install-scripts`,
    { does: INSTALLS },
  ),
  ...each("uninstall|unlink|remove|rm|r|un update|u|up|upgrade|udpate", onNames(INSTALLS)),
  ...each("run|run-script|rum|urn", { operands: "text", does: PROJECT_CODE }),
  ...each("test|t|tst start stop restart pack version|verison init|create|innit", { does: PROJECT_CODE }),
  ...each("publish stage", { does: PUBLISHES }),
  ...each("unpublish deprecate undeprecate star unstar", onNames(PUBLISHES)),
  ...each(
    "view|v|info|show search|s|se|find outdated ping whoami stars bugs|issues docs|home repo find-dupes doctor",
    onNames(NETWORK),
  ),
  ...each(
    "ls|list ll|la explain|why query fund prefix root sbom completion",
    onNames("writes a log, and can use the network"),
  ),
  ...each("adduser|add-user login logout get set access org|ogr profile team trust", { does: ACCOUNT }),
  ...each("edit help|hlep help-search", { does: RUNS }),
  diff: { does: NETWORK },
  audit: group(NETWORK, "fix signatures"),
  cache: group(CACHE, "add clean|clear|rm ls verify|check"),
  "config|c": group(ACCOUNT, "set get delete|rm|del list|ls edit fix"),
  "dist-tag|dist-tags": group(PUBLISHES, "add|a|set|s rm|r|del|d|remove ls|l|sl|list"),
  "owner|author": group(PUBLISHES, "add rm|remove ls|list"),
  token: group(ACCOUNT, "list|ls revoke|rm|delete|remove create"),
  pkg: group("works on package.json", "get set delete fix"),
  "exec|x": EXEC,
  explore: { runs: { as: "runner", after: 1, joins: true, moves: true } },
};

export const NPM: Records = {
  npm: withVersion("-v|--version", {
    options: `${VALUED} ${FLAGS} --package= -p|--parseable|--porcelain`,
    inspect: inspectFlagValue,
    neutralOptions: NEUTRAL,
    runs: INSPECTED_RUNNER,
    does: "is given no subcommand that is known",
    lendsOptions: true,
    abbreviates: true,
    subcommands: SUBCOMMANDS,
    ...byScriptName(["run"], "publish|unpublish|deprecate, dist-tag|owner add|rm, run release"),
    queries:
      "view|search|outdated|ping !--registry|--userconfig|--globalconfig|--proxy|--https-proxy|--git|--cache|--logs-dir !.*:.*",
    printsFolder: {
      root: "node_modules",
      "root (-g|--global)": "/usr/local/lib/node_modules",
      "config get cache": "~/.npm",
    },
    examples: {
      "@publishes": ["npm publish"],
      looking: ["npm --version"],
      acting: ["npm version", "npm -v -g", "npm ls"],
    },
  }),
  npx: withVersion("-v|--version", {
    options: `${NEUTRAL} ${VALUED} ${FLAGS} -p|--package= --no-install --ignore-existing`,
    runs: { as: "runner", takesPackage: true, scripts: "-c", moves: "-w -ws" },
    runsRemoteCode: { [RUNS_URL]: "(https?|github|gist|git\\+\\w+):.*" },
  }),
};
