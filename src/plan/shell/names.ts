// The names that mean something to the shell itself.
import { words } from "../../base/text.ts";
import type { ProgramRecord } from "../../programs/_record.ts";
import type { ForeignShell } from "./foreign.ts";

const setOf = (text: string): ReadonlySet<string> => new Set(words(text));

export const SHELLS = setOf("sh bash dash ash ksh zsh");
/** Shells whose syntax is not bash's, so that their scripts can be denied but never allowed. */
export const FOREIGN_SHELLS = setOf("fish csh tcsh");
export const WINDOWS_SHELLS = new Map<string, ForeignShell>([
  ["pwsh", "powershell"],
  ["powershell", "powershell"],
  ["cmd", "cmd"],
]);
export const SHELL_RECORD: ProgramRecord = {
  syntax: "posix",
  options: `-a -b -c -e -f -h -i -l -m -n -p -r -s -t -u -v -x -B -C -E -H -P -T -o= -O= --login --noprofile --norc --posix
    --restricted --verbose --version --help`,
};
/** To zsh these run their arguments, set variables, or change how later text is read. To bash they are nothing. */
export const ZSH_BUILTINS =
  setOf(`emulate setopt unsetopt sched zargs zpty zmodload autoload foreach integer float chdir
  repeat coproc nocorrect disable functions getln print private vared zformat zle zparseopts zregexparse zstyle`);
/** zsh runs the program that these name for a redirect with no command. */
export const ZSH_PROGRAM_VARIABLES = ["NULLCMD", "READNULLCMD"];
/** The names for `set -o` that mean the same to both shells, and change nothing that a rule cares about. */
export const PLAIN_SHELL_OPTIONS = setOf(
  "errexit errtrace functrace noclobber nounset pipefail verbose xtrace monitor notify posix",
);

/** `SOURCING` run a file in this shell; `DEFERRING` keep shell text to run later. */
export const SOURCING = setOf("source .");
export const DEFERRING = setOf("trap alias");

export const ALWAYS_FREE = setOf("true false : exit pwd");
export const TESTS = setOf("test [ [[");
export const DIRECTORY_CHANGERS = setOf("cd pushd popd");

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
/** Settings that change how a program reports, where it keeps its scratch files or what it builds for, but not what code runs. */
export const HARMLESS_SETTING = new RegExp(
  `^(${words(`(LC_[A-Z]+|LANGUAGE|COLUMNS|LINES|CLICOLOR(_FORCE)?|COLORTERM|DEBUG|VERBOSE|LOG_?LEVEL|DO_NOT_TRACK|DEBIAN_FRONTEND)=.*
    GO(CACHE|TMPDIR|OS|ARCH|ARM|AMD64|MAXPROCS|MEMLIMIT|GC|TRACEBACK)=.* (CGO_ENABLED|GOLANGCI_LINT_CACHE|STATICCHECK_CACHE)=.*
    GOWORK=off GOPROXY=off GOTOOLCHAIN=local GOFLAGS=-(count=1|mod=readonly|buildvcs=false)
    RUST_(LOG|BACKTRACE|LIB_BACKTRACE|TEST_THREADS|MIN_STACK)=.* CARGO_(TERM_[A-Z_]+|INCREMENTAL|BUILD_JOBS|NET_OFFLINE)=.*
    PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8|FAULTHANDLER)=.* (RUFF|MYPY|UV|PIP)_CACHE_DIR=.* MPLBACKEND=[Aa]gg
    (UV_(OFFLINE|NO_PROGRESS)|PIP_DISABLE_PIP_VERSION_CHECK|(OMP|MKL|OPENBLAS)_NUM_THREADS|CUDA_VISIBLE_DEVICES|TF_CPP_MIN_LOG_LEVEL)=.*
    NODE_(NO_WARNINGS|DISABLE_COLORS)=.* NODE_OPTIONS=--max[-_]old[-_]space[-_]size=[0-9]+ [A-Z]+_TELEMETRY_DISABLED=.*
    (NODE|RAILS|RACK|APP|MIX)_ENV=(test|dev|development) DOTNET_(NOLOGO|CLI_TELEMETRY_OPTOUT)=.* HOMEBREW_NO_(AUTO_UPDATE|ENV_HINTS)=.*
    (CMAKE_BUILD_PARALLEL_LEVEL|CTEST_OUTPUT_ON_FAILURE|TF_IN_AUTOMATION|GIT_TERMINAL_PROMPT|GIT_OPTIONAL_LOCKS)=.*
    (GIT_|GH_|AWS_)?PAGER=(cat)? GIT_EDITOR=(true|:)`).join("|")})$`,
);
export const NUMBER_VARIABLES = setOf("RANDOM SRANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS");
/** Variables that bash fills with text of the line's choosing. */
export const TEXT_VARIABLES = setOf("_ BASH_REMATCH REPLY BASH_COMMAND BASH_EXECUTION_STRING");

/** Variables that change what later commands run. */
export const STEERING_VARIABLE = new RegExp(
  `^(${words(`PATH IFS ENV BASH_ENV BASH_CMDS BASH_ALIASES SHELLOPTS BASHOPTS PS4 PROMPT_COMMAND GLOBIGNORE EXECIGNORE HOME CDPATH PWD
    OLDPWD SHELL PAGER EDITOR VISUAL LESSOPEN NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONSTARTUP PERL5OPT PERL5LIB RUBYOPT
    XDG_CONFIG_HOME SSH_ASKPASS LD_.* DYLD_.* GIT_.* npm_config_.* NPM_CONFIG_.*
    path fpath cdpath module_path commands functions aliases options NULLCMD READNULLCMD ZDOTDIR`).join("|")})$`,
);

export const FREE_TARGETS = setOf("/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2");
