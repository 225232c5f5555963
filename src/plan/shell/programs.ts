// What the engine knows about particular programs. The logic that uses it names none of them.
import { words } from "../../base/text.ts";

const setOf = (text: string): ReadonlySet<string> => new Set(words(text));

/** Options are listed in one string. `-n=` takes a value; `-i?` may have one attached. */
export interface Wrapper {
  options: string;
  /** Operands of its own before the command, such as `timeout`'s duration. */
  operands?: number;
  /** It changes nothing that a rule cares about, so it is dropped from the subject. */
  harmless?: boolean;
  /** The command runs in this very shell, so a `cd` stays in effect. */
  sameShell?: boolean;
  /** `NAME=value` words may come before the command. */
  assignments?: boolean;
  /** The remaining words are joined and run as shell text. */
  joins?: boolean;
  /** It adds arguments from its input, at the end or in place of the value of one of these options. */
  placeholders?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** Options with which the command runs in another directory; `true` if it always does. */
  moves?: string | true;
  /** Options whose value is shell text. */
  scripts?: string;
  /** Options with which, given no command, it opens a shell; `true` if it always does. */
  opensShell?: string | true;
}

export const WRAPPERS: Record<string, Wrapper> = {
  time: { harmless: true, options: "-p -v -l -q -f= --portability --verbose --quiet --format=" },
  timeout: {
    harmless: true,
    operands: 1,
    options: "-k= -s= -v -f -p --kill-after= --signal= --verbose --foreground --preserve-status",
  },
  nice: { harmless: true, options: "-n= --adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9" },
  nohup: { harmless: true, options: "" },
  command: { harmless: true, sameShell: true, options: "-p -v -V", inert: "-v -V" },
  builtin: { sameShell: true, options: "" },
  exec: { options: "-c -l -a=" },
  eval: { sameShell: true, joins: true, options: "" },
  sudo: {
    options: `-A -b -B -E -e -H -i -K -k -l -n -N -P -S -s -V -v -C= -D= -g= -h= -p= -R= -r= -T= -t= -U= -u= --askpass
      --background --preserve-env --set-home --login --list --non-interactive --stdin --shell --validate --chdir= --chroot=
      --group= --host= --prompt= --user=`,
    assignments: true,
    inert: "-l --list -e",
    moves: "-D --chdir -R --chroot -i --login",
    opensShell: "-s --shell -i --login",
  },
  doas: { options: "-n -s -L -u= -a= -C=", opensShell: "-s" },
  su: {
    options: "- -l -m -p -c= -s= --login --command= --shell=",
    operands: 1,
    scripts: "-c --command",
    moves: true,
    opensShell: true,
  },
  env: {
    options:
      "- -i -0 -v -u= -C= -S= -P= -a= --ignore-environment --null --debug --unset= --chdir= --split-string= --argv0=",
    assignments: true,
    moves: "-C --chdir",
    scripts: "-S --split-string",
  },
  xargs: {
    options: `-0 -o -p -r -t -x -a= -d= -E= -I= -J= -L= -n= -P= -R= -S= -s= -e? -i? -l? --null --open-tty --interactive
      --no-run-if-empty --verbose --exit --eof --replace --max-lines --arg-file= --delimiter= --max-args= --max-procs= --max-chars=`,
    placeholders: "-I -J -i --replace",
  },
  watch: {
    options: `-b -c -C -e -g -p -r -t -w -x -d? -n= -q= --beep --color --no-color --errexit --chgexit --precise --no-title
      --no-wrap --exec --differences --interval= --equexit=`,
    joins: true,
  },
  stdbuf: { options: "-i= -o= -e= --input= --output= --error=" },
  setsid: { options: "-c -f -w --ctty --fork --wait" },
  ionice: { options: "-t -c= -n= --ignore --class= --classdata=" },
  caffeinate: { options: "-d -i -m -s -u -t= -w=" },
  chroot: { options: "--userspec= --groups= --skip-chdir", operands: 1, moves: true, opensShell: true },
  flock: {
    options: "-s -x -e -u -n -o -F -w= -E= -c= --shared --exclusive --nonblock --timeout= --command=",
    operands: 1,
    scripts: "-c --command",
  },
  busybox: { options: "" },
};

export const SHELLS = setOf("sh bash dash ash ksh zsh");
/** Shells whose syntax is not bash's, so that their scripts can be denied but never allowed. */
export const FOREIGN_SHELLS = setOf("fish csh tcsh");
export const SHELL_OPTIONS = `-a -b -c -e -f -h -i -l -m -n -p -r -s -t -u -v -x -B -C -E -H -P -T -o= -O= --login --noprofile
  --norc --posix --restricted --verbose --version --help`;

/** `SOURCING` run a file in this shell; `DEFERRING` keep shell text to run later. */
export const SOURCING = setOf("source .");
export const DEFERRING = setOf("trap alias");

export const FIND = {
  program: "find",
  runs: setOf("-exec -execdir -ok -okdir"),
  writes: setOf("-fprint -fprint0 -fprintf -fls"),
  /** Tests whose next word is a value, and so cannot be an action. */
  valued: setOf(
    "-name -iname -path -ipath -regex -iregex -newer -type -size -mtime -mmin -maxdepth -mindepth -user -perm",
  ),
};

export interface GlobalOptions {
  /** Those that take a separate value. One in neither list is tried both ways. */
  valued: ReadonlySet<string>;
  flags: ReadonlySet<string>;
  dropped?: ReadonlySet<string>;
}

export const GLOBAL_OPTIONS: Record<string, GlobalOptions> = {
  git: {
    valued: setOf("-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"),
    flags: setOf(
      "-p -P --paginate --no-pager --bare --exec-path --no-replace-objects --literal-pathspecs --no-optional-locks",
    ),
    dropped: setOf("--no-pager"),
  },
  npm: {
    valued: setOf("-w -C --workspace --prefix --registry --userconfig --cache --loglevel --tag --otp --access --scope"),
    flags: setOf("-g -s -q -f -y --global --silent --quiet --force --yes --workspaces -ws --json --verbose"),
  },
  pnpm: {
    valued: setOf("-C -F --dir --filter --filter-prod --reporter --loglevel --registry"),
    flags: setOf("-r -w -g -s --recursive --workspace-root --global --silent --parallel --stream"),
  },
  yarn: {
    valued: setOf("--cwd --registry --cache-folder --modules-folder --mutex"),
    flags: setOf("-s --silent --verbose --json --offline --non-interactive"),
  },
  docker: {
    valued: setOf("-c -H -l --context --host --config --log-level --tlscacert --tlscert --tlskey"),
    flags: setOf("-D --debug --tls --tlsverify"),
  },
  kubectl: {
    valued: setOf(
      "-n -s -v --namespace --context --cluster --user --kubeconfig --server --token --as --as-group --request-timeout",
    ),
    flags: setOf("--insecure-skip-tls-verify --warnings-as-errors"),
  },
};

/** Options that can do far more than the command suggests. */
export const RISKY_OPTIONS: Record<string, string[]> = {
  find: ["-delete"],
  git: ["-c", "--exec-path", "--config-env"],
};

export const ALWAYS_FREE = setOf("true false : exit pwd");
export const TESTS = setOf("test [ [[");
export const DIRECTORY_CHANGERS = setOf("cd pushd popd");

/** Programs that never change the files that they name, and those that can take a whole folder away. */
export const LOOKERS = setOf("cd ls cat head tail wc grep diff");
export const REMOVERS = setOf("rm rmdir mv");
export const PRINTERS = setOf("echo");
export const WRITERS: Record<string, string> = { tee: "-a -i -p --append --ignore-interrupts --output-error" };

/** Programs whose first operand is a pattern, unless one of `patterns` or `files` supplies it. */
export const SEARCHERS: Record<string, { options: string; patterns: string; files: string }> = {
  grep: {
    options: `-e= -f= -m= -A= -B= -C= -d= -D= --regexp= --file= --max-count= --after-context= --before-context= --context=
      --include= --exclude= --exclude-dir= --exclude-from=`,
    patterns: "-e --regexp --exclude --exclude-dir",
    files: "-e --regexp -f --file",
  },
};

/** Builtins that take variable names, in which bash runs a subscript. With an option, only its value is one. */
export const VARIABLE_SETTERS: Record<string, { option?: string; implied?: string }> = {
  printf: { option: "-v" },
  wait: { option: "-p" },
  read: { implied: "REPLY" },
  mapfile: { implied: "MAPFILE" },
  readarray: { implied: "MAPFILE" },
  getopts: { implied: "OPTARG" },
  unset: {},
  let: {},
  export: {},
  declare: {},
  typeset: {},
  local: {},
  readonly: {},
};

export const HARMLESS_VARIABLES = setOf("CI NO_COLOR FORCE_COLOR LANG LC_ALL TZ TERM");
export const NUMBER_VARIABLES = setOf("RANDOM SRANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS");
/** Variables that bash fills with text of the line's choosing. */
export const TEXT_VARIABLES = setOf("_ BASH_REMATCH REPLY BASH_COMMAND BASH_EXECUTION_STRING");

/** Variables that change what later commands run. */
export const STEERING_VARIABLE = new RegExp(
  `^(${words(`PATH IFS ENV BASH_ENV BASH_CMDS BASH_ALIASES SHELLOPTS BASHOPTS PS4 PROMPT_COMMAND GLOBIGNORE EXECIGNORE HOME CDPATH PWD
    OLDPWD SHELL PAGER EDITOR VISUAL LESSOPEN NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONSTARTUP PERL5OPT PERL5LIB RUBYOPT
    XDG_CONFIG_HOME SSH_ASKPASS LD_.* DYLD_.* GIT_.* npm_config_.* NPM_CONFIG_.*`).join("|")})$`,
);

export const FREE_TARGETS = setOf("/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2");
