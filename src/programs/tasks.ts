// Task runners, and the tools that set up an environment for a command.

import {
  afterDashes,
  byScriptName,
  each,
  group,
  has,
  INSPECTED_RUNNER,
  INSTALLS,
  PROJECT_CODE,
  running,
  valuesOf,
  withVersion,
} from "./_helpers.ts";
import type { Records } from "./_record.ts";

const SECRETS = "prints the environment";
const TRUST = "changes which settings are trusted";

const DOTENV_OPTIONS = "-v= -c? -p= -o|--override --no-override --debug --no-expand -q|--quote= --export=";

export const TASKS: Records = {
  "make|gmake": withVersion("-v|--version", {
    options: `-b -m -B|--always-make -d --debug? -e|--environment-overrides -E|--eval= -i|--ignore-errors
      -I|--include-dir= -L|--check-symlink-times -n|--just-print|--dry-run|--recon -o|--old-file|--assume-old=
      -p|--print-data-base -q|--question -r|--no-builtin-rules -R|--no-builtin-variables -S|--no-keep-going|--stop
      -t|--touch --trace -W|--what-if|--new-file|--assume-new= --warn-undefined-variables`,
    neutralOptions: `-j|--jobs? -l|--load-average|--max-load? -k|--keep-going -s|--silent|--quiet -O|--output-sync?
      -w|--print-directory --no-print-directory`,
    directoryOptions: "-C|--directory=",
    fileOptions: { read: "-f|--file|--makefile=" },
    does: PROJECT_CODE,
    ...byScriptName(["..."]),
    examples: { looking: ["make --version"], acting: ["make", "make -n", "make -q test"] },
  }),
  just: withVersion("-V|--version", {
    options: `-d|--working-directory= --set== --shell= --shell-arg= --chooser= --dotenv-filename= -n|--dry-run -l|--list
      --summary -s|--show= --evaluate --dump --fmt --yes -g|--global-justfile -c|--command?`,
    neutralOptions: "-q|--quiet -v|--verbose --color=",
    fileOptions: { read: "-f|--justfile= -E|--dotenv-path=" },
    ...byScriptName([""]),
    syntax: "cobra",
    does: PROJECT_CODE,
    runs: { as: "runner" },
    inspect: (invocation) =>
      running(has(invocation, "-c") ? [...valuesOf(invocation, "-c"), ...invocation.operands] : []),
  }),
  mise: {
    options: "-E|--env= -j|--jobs= -y|--yes --raw --no-config --locked -V|--version",
    neutralOptions: "-q|--quiet -v|--verbose --silent",
    directoryOptions: "-C|--cd=",
    ...byScriptName(["run"]),
    syntax: "cobra",
    lendsOptions: true,
    does: PROJECT_CODE,
    subcommands: {
      "exec|x": {
        options: "-c|--command=",
        runs: INSPECTED_RUNNER,
        inspect: (invocation) => running(afterDashes(invocation), valuesOf(invocation, "-c")),
      },
      ...each("run|r watch|w", { does: PROJECT_CODE }),
      "tasks|t|task": group(PROJECT_CODE, "ls info deps add edit", {
        "run|r": { does: PROJECT_CODE, sameAs: "mise run" },
      }),
      ...each(
        "install|i uninstall use|u unuse|rm|remove upgrade|up prune implode self-update ls|list current which where",
        { does: INSTALLS },
      ),
      "env|e": { does: SECRETS },
      trust: { does: TRUST },
    },
  },
  asdf: withVersion(
    "--version",
    group(INSTALLS, "install uninstall set global local current list latest reshim where which", {
      plugin: group(INSTALLS, "add list remove update"),
      exec: { runs: { as: "runner" } },
    }),
  ),
  direnv: group(TRUST, "allow|permit|grant block|deny|revoke|disallow edit prune reload status", {
    ...each("export dump", { does: SECRETS }),
    exec: { syntax: "text", runs: { as: "runner", after: 1 } },
  }),
  "nix-shell": {
    options: `--run= --command= -p|--packages --pure -A|--attr= -E|--expr -I|--include= -i= --keep= --exclude= --arg== --argstr==
      --option== -j|--max-jobs= --cores=`,
    runs: INSPECTED_RUNNER,
    inspect: (invocation) => running([], valuesOf(invocation, "--run --command")),
  },
  // Node's takes the command at once, and Python's after `run`.
  dotenv: {
    options: DOTENV_OPTIONS,
    fileOptions: { read: "-e= -f|--file=" },
    runs: { as: "runner" },
    // Node's `-c` may take an environment's name, which then stands before the dashes.
    inspect({ operands }) {
      const start = operands[1]?.text === "--" && operands.length > 2 ? [operands.slice(2)] : [];
      return { commands: [operands, ...start].filter((command) => command.length > 0) };
    },
    subcommands: {
      run: { options: "--override --no-override", runs: { as: "runner" } },
      ...each("list get", { does: SECRETS }),
    },
  },
  "cross-env": { syntax: "text", runs: { as: "runner", assignments: true } },
  "cross-env-shell": { syntax: "text", runs: { as: "runner", assignments: true, joins: true } },
};
