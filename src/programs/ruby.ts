// Ruby, and the tools that install, run and publish its gems.

import { each, has, INSTALLS, LOSES_DATA, NETWORK, PROJECT_CODE, PUBLISHES, running, withVersion } from "./_helpers.ts";
import type { Records } from "./_record.ts";
import { RAILS_RESETS } from "./migrations.ts";

const HOST = "-k|--key= --host= --otp= -p|--http-proxy?";

export const RUBY: Records = {
  ruby: withVersion("-v|--version", {
    options: "-a -c -d -l -n -p -s -w -S -e= -r= -I= -C= -E|--encoding= -F? -i? -W? -x? -0?",
    // With -S, the script is a program on the path.
    inspect: (invocation) => running(has(invocation, "-S") ? invocation.operands : []),
    does: "runs a script",
    interprets: { inline: "-e", others: "-S -c" },
    runs: { as: "runner", moves: "-C" },
    examples: { looking: ["ruby -v"], acting: ["ruby -v a.rb", "ruby -ve 1"] },
  }),
  gem: withVersion("-v|--version", {
    options: "--config-file= --norc --backtrace --debug",
    publishes: { [PUBLISHES]: "push|yank" },
    neutralOptions: "-q|--quiet --silent -V|--verbose",
    lendsOptions: true,
    abbreviates: true,
    subcommands: {
      ...each("install|i uninstall update cleanup pristine", {
        options: `-v|--version= -i|--install-dir= -n|--bindir= -s|--source= --platform= -f|--force -a|--all -x|--executables
          -N|--no-document --user-install --pre|--prerelease --system?`,
        does: INSTALLS,
      }),
      push: { options: HOST, operands: "read", does: PUBLISHES },
      yank: { options: `${HOST} -v|--version= --platform=`, operands: "text", does: PUBLISHES },
      owner: { options: `${HOST} -a|--add= -r|--remove=`, operands: "text", does: PUBLISHES },
      ...each("fetch info list outdated search signin|login signout|logout sources", { does: NETWORK }),
      ...each("build cert check contents dependency environment help open specification unpack which", {
        does: PROJECT_CODE,
      }),
      exec: { options: "-v|--version= -g|--gem= --conservative --prerelease", runs: { as: "runner" } },
    },
  }),
  "bundle|bundler": {
    options: "-v|--version -r|--retry=",
    neutralOptions: "-V|--verbose --no-color",
    lendsOptions: true,
    abbreviates: true,
    does: INSTALLS,
    subcommands: {
      ...each("install|i update add remove clean lock cache|package|pack binstubs pristine", { does: INSTALLS }),
      ...each("check config console doctor env gem info init list|ls open outdated platform show", {
        does: PROJECT_CODE,
      }),
      "exec|e|ex|exe": {
        options: "--gemfile= --keep-file-descriptors --no-keep-file-descriptors",
        runs: { as: "runner" },
      },
    },
  },
  rake: {
    options: `-f|--rakefile? -r|--require= -I|--libdir= -R|--rakelibdir= -e|--execute= -E|--execute-continue=
      -p|--execute-print= -j|--jobs? -T|--tasks? -D|--describe? -n|--dry-run -m|--multitask -B|--build-all -V|--version`,
    neutralOptions: "-q|--quiet -s|--silent -v|--verbose -t|--trace?",
    directoryOptions: "-C|--directory=",
    destroys: { [LOSES_DATA]: RAILS_RESETS },
    publishes: { [PUBLISHES]: "... release|deploy" },
    does: PROJECT_CODE,
  },
};
