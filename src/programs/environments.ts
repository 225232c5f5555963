// Programs that run a command with secrets, with other tools, or under watch.

import { afterDashes, INSPECTED_RUNNER, outlined, running, valuesOf } from "./_helpers.ts";
import type { ProgramRecord, Records } from "./_record.ts";

const runner = (options = "", after = 0): ProgramRecord => ({ options, runs: { as: "runner", after } });

/** Its command follows `--`, or else its own operands, or is the value of `--command`. */
const afterOwn = (after = 0, options = ""): ProgramRecord => ({
  options: `${options} --command=`,
  runs: INSPECTED_RUNNER,
  inspect: (invocation) =>
    running(
      invocation.beforeDashes === undefined ? invocation.operands.slice(after) : afterDashes(invocation),
      valuesOf(invocation, "--command"),
    ),
});

const having = (subcommands: Records, more: ProgramRecord = {}): ProgramRecord => ({
  syntax: "words",
  subcommands,
  ...more,
});

const NIX_SHELL: ProgramRecord = {
  syntax: "text",
  runs: INSPECTED_RUNNER,
  inspect({ operands }) {
    const at = operands.findIndex(({ text }) => text === "-c" || text === "--command");
    return running(at === -1 ? [] : operands.slice(at + 1));
  },
};

const JOINED: ProgramRecord = { runs: { as: "runner", joins: true } };

export const ENVIRONMENTS: Records = {
  doppler: having({ run: afterOwn(0, "-p|--project= -c|--config=") }, { destroys: { "deletes secrets": ".* delete" } }),
  infisical: having({ run: afterOwn(0, "--env= --path=") }),
  op: having({ run: afterOwn(0, "--env-file=") }, { destroys: { "deletes secrets": "item|vault|document delete|rm" } }),
  dotenvx: having({ run: afterOwn(0, "-f|--env-file= -e|--env=") }),
  "aws-vault": having({ exec: afterOwn(1, "-d|--duration= --region=") }),
  chamber: having({ exec: afterOwn(1) }),
  sops: having({ "exec-env": { runs: { as: "runner", after: 1, joins: true } } }),
  nix: having({ develop: NIX_SHELL, shell: NIX_SHELL }),
  devbox: having({ run: { ...JOINED, options: "-c|--config= -e|--env= -q|--quiet" } }),
  devenv: having({ shell: runner() }),
  flox: having({ activate: afterOwn(0, "-d|--dir=") }),
  pixi: having({ run: { ...JOINED, options: "-e|--environment= --manifest-path=" } }),
  volta: having({ run: runner("--node= --npm= --yarn=") }),
  nvm: having({ exec: runner("", 1) }),
  ...outlined("fnm rbenv pyenv nodenv goenv", { subcommands: { exec: runner("--using=") } }),
  ...outlined("envchain envdir gosu su-exec taskset chrt faketime", runner("", 1)),
  ...outlined(
    "xvfb-run strace ltrace chronic unbuffer proxychains proxychains4 torsocks fakeroot pkexec tini dumb-init xcrun",
    runner(),
  ),
  ...outlined("gtimeout", runner("-k= -s=", 1)),
};
