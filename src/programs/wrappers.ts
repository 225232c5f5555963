// Programs whose whole job is to run another.
import { has } from "./_helpers.ts";
import type { Records } from "./_record.ts";

export const WRAPPERS: Records = {
  time: {
    options: "-p|--portability -v|--verbose -l -q|--quiet -f|--format=",
    runs: { as: "harmless" },
  },
  timeout: {
    options: "-k|--kill-after= -s|--signal= -v|--verbose -f|--foreground -p|--preserve-status",
    operands: "text",
    runs: { as: "harmless", after: 1 },
  },
  nice: { options: "-n|--adjustment=", numberOption: "-n", runs: { as: "harmless" } },
  nohup: { runs: { as: "harmless" } },
  command: {
    options: "-p -v -V",
    runs: { as: "harmless", sameShell: true, inert: "-v -V" },
    inspect: (invocation) => (has(invocation, "-v -V") ? { does: false, files: [] } : {}),
    examples: { looking: ["command -v node"] },
  },
  builtin: { runs: { as: "wrapper", sameShell: true } },
  exec: { options: "-c -l -a=", runs: { as: "wrapper" } },
  eval: { runs: { as: "wrapper", sameShell: true, joins: true } },
  sudo: {
    options: `-A|--askpass -b|--background -B -E -e -H|--set-home -i|--login -K -k -l|--list -n|--non-interactive -N -P
      -S|--stdin -s|--shell -V -v|--validate -C= -D|--chdir= -g|--group= -h|--host= -p|--prompt= -R|--chroot= -r= -T= -t= -U=
      -u|--user= --preserve-env?`,
    runs: { as: "wrapper", assignments: true, inert: "-l -e", moves: "-D -R -i", opensShell: "-s -i" },
  },
  doas: { options: "-n -s -L -u= -a= -C=", runs: { as: "wrapper", opensShell: "-s" } },
  su: {
    options: "-l|-|--login -m -p -c|--command= -s|--shell=",
    runs: { as: "wrapper", after: 1, scripts: "-c", moves: true, opensShell: true },
  },
  env: {
    options:
      "-i|-|--ignore-environment -0|--null -v|--debug -u|--unset= -C|--chdir= -S|--split-string= -P= -a|--argv0=",
    does: "prints the environment, or changes it for another command",
    runs: { as: "wrapper", assignments: true, onlyAssigns: true, moves: "-C", scripts: "-S", splitsScripts: true },
  },
  xargs: {
    options: `-0|--null -o|--open-tty -p|--interactive -r|--no-run-if-empty -t|--verbose -x|--exit -d|--delimiter= -E= -I= -J=
      -L= -n|--max-args= -P|--max-procs= -R= -S= -s|--max-chars= -e|--eof? -i|--replace? -l|--max-lines?`,
    fileOptions: { read: "-a|--arg-file=" },
    looks: true,
    runs: { as: "wrapper", placeholders: "-I -J -i" },
  },
  watch: {
    options: `-b|--beep -c|--color -C|--no-color -e|--errexit -g|--chgexit -p|--precise -r -t|--no-title -w|--no-wrap -x|--exec
      -d|--differences? -n|--interval= -q|--equexit=`,
    runs: { as: "wrapper", joins: true },
  },
  stdbuf: { options: "-i|--input= -o|--output= -e|--error=", runs: { as: "wrapper" } },
  setsid: { options: "-c|--ctty -f|--fork -w|--wait", runs: { as: "wrapper" } },
  ionice: { options: "-t|--ignore -c|--class= -n|--classdata=", runs: { as: "wrapper" } },
  caffeinate: { options: "-d -i -m -s -u -t= -w=", runs: { as: "wrapper" } },
  chroot: {
    options: "--userspec= --groups= --skip-chdir",
    runs: { as: "wrapper", after: 1, moves: true, opensShell: true },
  },
  flock: {
    options: "-s|--shared -x|-e|--exclusive -u -n|--nonblock -o -F -w|--timeout= -E= -c|--command=",
    runs: { as: "wrapper", after: 1, scripts: "-c" },
  },
  // To zsh, these are syntax before a command.
  noglob: { runs: { as: "wrapper", sameShell: true } },
  nocorrect: { runs: { as: "wrapper", sameShell: true } },
  repeat: { operands: "text", runs: { as: "wrapper", after: 1 } },
  busybox: { runs: { as: "wrapper" } },
};
