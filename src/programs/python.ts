// Python, and the tools that install, run and publish its packages.

import {
  CACHE,
  each,
  group,
  INSTALLS,
  NETWORK,
  onNames,
  own,
  PROJECT_CODE,
  PUBLISHES,
  RUNS_URL,
  running,
  SETTINGS,
  without,
  withVersion,
} from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const ENVIRONMENTS = "works on environments";

/** `pip3.12` and its kind. */
function withMinors(name: string): string {
  const minors = Array.from({ length: 11 }, (_, at) => `3.${at + 6}`);
  return ["", "2", "2.7", "3", ...minors].map((version) => name + version).join("|");
}

/** All that follows `-m` is the module's, so the record gives `-m` no separate value and the module is an operand. */
function inspectPython(invocation: Invocation): Inspection {
  const { options, operands } = invocation;
  const [option] = own(invocation, "-m");
  if (!option) return running(operands[0]?.text.endsWith("manage.py") ? operands : []);
  const later = new Set(options.slice(options.indexOf(option) + 1).flatMap(({ written }) => written));
  const [module, ...rest] = [...option.values, ...later, ...operands];
  return running(module ? [without(module, /\.__main__$/), ...rest] : []);
}

const PUBLISHING: ProgramRecord = { publishes: { [PUBLISHES]: "publish|upload" } };

const REQUIREMENTS = "-r|--requirement|--requirements= -c|--constraint|--constraints=";

const PIP_INSTALL: ProgramRecord = {
  options: `-e|--editable= -U|--upgrade --upgrade-strategy= --user -t|--target= --prefix= --root= --src= -i|--index-url=
    --extra-index-url= --no-index -f|--find-links= --no-deps|--no-dependencies --pre --force-reinstall
    -I|--ignore-installed --break-system-packages --no-build-isolation --no-binary= --only-binary= --platform=
    --python-version= --implementation= --abi= -C|--config-settings= --require-hashes --dry-run --report= --progress-bar=
    --root-user-action= --group= -d|--dest= -w|--wheel-dir=`,
  fileOptions: { read: REQUIREMENTS },
  does: INSTALLS,
};

const PIP: ProgramRecord = withVersion("-V|--version", {
  options: `--python= --isolated --require-virtualenv --proxy= --retries= --timeout= --exists-action= --trusted-host= --cert=
    --client-cert= --cache-dir= --keyring-provider= --use-feature= --use-deprecated=`,
  neutralOptions: "-q|--quiet -v|--verbose --no-input --no-color --no-cache-dir --disable-pip-version-check",
  fileOptions: { write: "--log|--log-file|--local-log=" },
  lendsOptions: true,
  subcommands: {
    ...each("install download wheel", PIP_INSTALL),
    uninstall: {
      options: "-y|--yes --break-system-packages --root-user-action=",
      fileOptions: { read: "-r|--requirement=" },
      operands: "text...",
      does: INSTALLS,
    },
    ...each("list show freeze check inspect", onNames("runs the environment's start-up code")),
    ...each("index search", onNames(NETWORK)),
    cache: group(CACHE, "dir info list remove purge"),
    config: group(SETTINGS, "list edit get set unset debug"),
  },
});

const UV_GLOBAL = `--cache-dir= --config-file= --no-config --project= --allow-insecure-host|--trusted-host= --native-tls
  --python-preference= --managed-python --no-managed-python --no-python-downloads --preview --preview-features=`;
const UV_NEUTRAL = "-q|--quiet -v|--verbose --color= --no-progress --offline -n|--no-cache";
const UV_RESOLVING = `-p|--python= --index= --default-index= -i|--index-url= --extra-index-url= -f|--find-links= --no-index
  --index-strategy= --keyring-provider= -U|--upgrade -P|--upgrade-package= --resolution= --prerelease= --fork-strategy=
  --exclude-newer= --exclude-newer-package= --no-sources --reinstall|--force-reinstall --reinstall-package= --link-mode=
  --compile-bytecode -C|--config-setting|--config-settings= --config-settings-package= --no-build-isolation
  --no-build-isolation-package= --no-build --no-build-package= --no-binary --no-binary-package= --refresh
  --refresh-package= --python-platform= --torch-backend=`;
const UV_PROJECT = `--extra= --all-extras --no-extra= --dev --no-dev --only-dev --group= --no-group= --only-group= --all-groups
  --no-default-groups --no-editable --exact --inexact --active --no-sync --locked --frozen --all-packages --package=`;
const UV_WITH = "-w|--with= --with-editable= --isolated --no-env-file";

const UV_TOOL_RUN: ProgramRecord = {
  options: `${UV_GLOBAL} ${UV_NEUTRAL} ${UV_RESOLVING} ${UV_WITH} --from=`,
  directoryOptions: "--directory=",
  fileOptions: { read: "--with-requirements= --env-file= -c|--constraints= -b|--build-constraints= --overrides=" },
  syntax: "cobra",
  runs: { as: "runner", takesPackage: true },
};

const UV_PIP: ProgramRecord = {
  options: `${UV_RESOLVING} -e|--editable= --system --break-system-packages -t|--target= --prefix= --no-deps --dry-run --extra=
    --group=`,
  fileOptions: { read: REQUIREMENTS, write: "-o|--output-file=" },
  does: INSTALLS,
};

const UV: ProgramRecord = withVersion("-V|--version", {
  options: UV_GLOBAL,
  neutralOptions: UV_NEUTRAL,
  directoryOptions: "--directory=",
  syntax: "cobra",
  lendsOptions: true,
  ...PUBLISHING,
  runsRemoteCode: { [RUNS_URL]: "run https?:.*" },
  subcommands: {
    run: {
      options: `${UV_RESOLVING} ${UV_PROJECT} ${UV_WITH} -m|--module -s|--script --gui-script --no-project`,
      fileOptions: { read: "--with-requirements= --env-file=" },
      runs: { as: "runner" },
    },
    ...each("add remove sync lock export tree", {
      options: `${UV_RESOLVING} ${UV_PROJECT} --optional= --script= --editable --rev= --tag= --branch= --format=`,
      fileOptions: { read: "-r|--requirements=", write: "-o|--output-file=" },
      does: INSTALLS,
    }),
    ...each("build init version format", { does: PROJECT_CODE }),
    "venv|virtualenv|v": { options: "-p|--python= --seed -c|--clear --prompt=", does: ENVIRONMENTS },
    publish: {
      options:
        "--index= -u|--username= -p|--password= -t|--token= --publish-url= --check-url= --trusted-publishing= --dry-run",
      operands: "read...",
      does: PUBLISHES,
    },
    pip: group(ENVIRONMENTS, "list|ls show freeze tree check", each("install uninstall sync compile", UV_PIP)),
    tool: group(INSTALLS, "install upgrade|update uninstall list|ls dir update-shell", { run: UV_TOOL_RUN }),
    python: group(INSTALLS, "list|ls install uninstall upgrade find pin dir"),
    cache: group(CACHE, "clean|clear prune dir"),
    self: group(INSTALLS, "update version"),
  },
});

const CONDA_TARGET = "-n|--name= -p|--prefix=";
const CONDA_CHANGE: ProgramRecord = {
  options: `${CONDA_TARGET} -y|--yes -c|--channel= -d|--dry-run -a|--all --force --override-channels --clone= --solver=`,
  fileOptions: { read: "-f|--file=" },
  operands: "text...",
  does: INSTALLS,
};

const CONDA: ProgramRecord = withVersion("-V|--version", {
  options: "--no-plugins -r|--root-prefix= --rc-file=",
  neutralOptions: "-q|--quiet -v|--verbose --json",
  lendsOptions: true,
  subcommands: {
    ...each("install create update|upgrade remove|uninstall", CONDA_CHANGE),
    clean: { options: "-a|--all -y|--yes -f|--force-pkgs-dirs -p|--packages -t|--tarballs", does: CACHE },
    ...each("list info search activate deactivate init config", { does: ENVIRONMENTS }),
    env: group(ENVIRONMENTS, "list export config", each("create update remove", CONDA_CHANGE)),
    run: {
      options: `${CONDA_TARGET} --cwd= --no-capture-output|--live-stream --dev --debug-wrapper-scripts -a|--attach= -e|--env=
        --label= --clean-env`,
      runs: { as: "runner", moves: "--cwd" },
    },
  },
});

const UPLOADING = "-r|--repository= -u|--username= --skip-existing --cert= --client-cert=";

export const PYTHON: Records = {
  [`${withMinors("python")}|py|pypy|pypy3`]: withVersion("-V|--version", {
    options: "-b -B -d -E -h|--help -i -I -O -P -q -R -s -S -u -v -x -3 -c= -m? -W= -X= --check-hash-based-pycs=",
    inspect: inspectPython,
    interprets: { inline: "-c", others: "-m" },
    publishes: { [PUBLISHES]: "setup.py ... upload" },
    does: "runs a script",
    runs: { as: "runner" },
    examples: { looking: ["python3 --version", "python -V"], acting: ["python -v", "python a.py --version"] },
  }),
  [withMinors("pip")]: PIP,
  uv: UV,
  uvx: { ...withVersion("-V|--version", UV_TOOL_RUN), sameAs: "uv tool run" },
  pipx: withVersion("--version", {
    options: "--global",
    neutralOptions: "-q|--quiet -v|--verbose",
    lendsOptions: true,
    ...group(
      INSTALLS,
      "install install-all inject uninject upgrade upgrade-all uninstall uninstall-all reinstall list",
      {
        run: {
          options: `--spec= --python= -i|--index-url= --pip-args= --with= --no-cache --path --pypackages -e|--editable
            --system-site-packages --fetch-missing-python`,
          runs: { as: "runner", takesPackage: true },
        },
      },
    ),
  }),
  poetry: withVersion("-V|--version", {
    ...PUBLISHING,
    options: "-P|--project= --no-plugins",
    neutralOptions: "-q|--quiet -v|--verbose -n|--no-interaction --ansi --no-ansi --no-cache",
    directoryOptions: "-C|--directory=",
    lendsOptions: true,
    abbreviates: true,
    subcommands: {
      ...each("add remove install sync update lock", {
        options: "-G|--group= -D|--dev -E|--extras= --with= --without= --only= --source= --no-root --dry-run",
        does: INSTALLS,
      }),
      ...each("build check config export init new search shell show version", { does: PROJECT_CODE }),
      publish: { options: `${UPLOADING} -p|--password= --dist-dir= --build --dry-run`, does: PUBLISHES },
      env: group(ENVIRONMENTS, "activate info list remove use"),
      cache: group(CACHE, "clear list"),
      self: group(INSTALLS, "add install lock remove show update"),
      source: group(SETTINGS, "add remove show"),
      run: { runs: { as: "runner" } },
    },
  }),
  pdm: withVersion("-V|--version", {
    ...PUBLISHING,
    options: "-c|--config= -I|--ignore-python",
    neutralOptions: "-q|--quiet -v|--verbose -n|--non-interactive --no-cache",
    lendsOptions: true,
    ...group(INSTALLS, "add remove install sync update lock build list show export", {
      publish: { options: `${UPLOADING} -P|--password= -i|--identity= -c|--comment= --no-build`, does: PUBLISHES },
      run: {
        options: "-p|--project= -g|--global -k|--skip= --venv= -s|--site-packages -l|--list -j|--json --recreate",
        runs: { as: "runner" },
      },
    }),
  }),
  hatch: withVersion("--version", {
    ...PUBLISHING,
    options: "-e|--env= -p|--project= --data-dir= --cache-dir= --config=",
    neutralOptions: "-q|--quiet -v|--verbose --color --no-color --interactive --no-interactive",
    ...group(PROJECT_CODE, "build clean fmt test new shell version status", {
      publish: {
        options: "-r|--repo= -u|--user= -a|--auth= -p|--publisher= -o|--option= -n|--no-prompt -y|--yes",
        does: PUBLISHES,
      },
      env: group(ENVIRONMENTS, "create find prune remove show", {
        run: {
          options: "-e|--env= -i|--include= -x|--exclude= -f|--filter= --force-continue --ignore-compat",
          runs: { as: "runner" },
        },
      }),
      run: {
        runs: { as: "runner" },
        // `+py=3.12` picks from a matrix, and `test:pytest` names an environment.
        inspect({ operands }) {
          const start = operands.findIndex(({ text }) => !/^[+-]/.test(text));
          const [first, ...rest] = operands.slice(start);
          return running(first ? [without(first, /^[\w.-]*:/), ...rest] : []);
        },
      },
    }),
  }),
  pipenv: withVersion("--version", {
    options: "--python= --pypi-mirror= --site-packages --clear --rm --venv --where",
    neutralOptions: "-q|--quiet -v|--verbose --bare",
    lendsOptions: true,
    ...group(INSTALLS, "install uninstall sync update upgrade lock clean graph check requirements shell", {
      run: { runs: { as: "runner" } },
    }),
  }),
  conda: CONDA,
  mamba: CONDA,
  micromamba: CONDA,
  twine: withVersion("--version", {
    ...PUBLISHING,
    neutralOptions: "--no-color",
    subcommands: {
      ...each("upload register", {
        options: `${UPLOADING} -p|--password= --repository-url= -s|--sign --sign-with= -i|--identity= -c|--comment=
          --config-file= --non-interactive --attestations --verbose --disable-progress-bar`,
        operands: "read...",
        does: PUBLISHES,
      }),
      check: { options: "--strict", operands: "read..." },
    },
  }),
};
