// Programs that tell about the machine and its processes.

import type { Classes } from "../model/classes.ts";
import { isSecretName } from "../secrets/names.ts";
import { each, HELP, has, letters, NETWORK, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const SHOWS_ARGUMENTS = "can print the arguments and environment of other programs";

function teller(options: string, example: string): ProgramRecord {
  return { options: `${options} ${HELP}`, operands: "text...", looks: true, examples: { looking: [example] } };
}

/** With -j, which only BSD has, it never sets the clock and -f is a format. GNU's -f is a file of dates. */
function inspectDate(invocation: Invocation): Inspection {
  if (has(invocation, "-j")) return {};
  const sets = invocation.operands.some(({ template }) => !template.startsWith("+"));
  return { files: uses("read", valuesOf(invocation, "-f")), does: sets ? "sets the clock" : undefined };
}

function inspectPrintenv({ operands }: Invocation): Inspection {
  if (operands.length === 0) return { does: "prints the environment" };
  const secret = operands.find(({ computed, text }) => computed || isSecretName(text));
  return secret ? { does: `prints ${secret.text}, which may be a secret` } : {};
}

/** The process -1 is every one, and 1 is the system's first. */
function classifyKill({ names: [program], operands }: Invocation): Classes {
  const texts = operands.map(({ text }) => text);
  const targets = texts.join(" ").replace(/^(-[sn] \S+|-\w+)( |$)/, "");
  const isAll =
    program === "kill"
      ? texts[0] !== "-0" && texts[0] !== "-l" && /(^| )-?1( |$)/.test(targets)
      : /^(-\S+ )*(-[uU] \S+|\.\*?|init|systemd|launchd|sshd)$/.test(texts.join(" "));
  return isAll ? { "@destructive": "takes the machine or the session down" } : {};
}

export const SYSTEM: Records = {
  date: {
    ...teller(
      "-d|--date= -f|--file= -I|--iso-8601? -R|--rfc-email --rfc-3339= -u|--utc|--universal --debug --resolution -j -n -v= -z=",
      "",
    ),
    fileOptions: { list: "-r|--reference=" },
    activeOptions: { "sets the clock": "-s|--set=" },
    inspect: inspectDate,
    examples: {
      looking: ["date -u +%FT%T", "date -d yesterday", "date -j -f %s 0 +%F", "date -r README.md"],
      acting: ["date -s 12:00", "date 01011200", "date -f %s 0"],
    },
  },
  uname: teller(
    `-a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine -p|--processor
      -i|--hardware-platform -o|--operating-system`,
    "uname -sm",
  ),
  whoami: teller("", "whoami"),
  id: teller("-a -F -p -Z|--context -g|--group -G|--groups -n|--name -r|--real -u|--user -z|--zero", "id -un"),
  groups: teller("", "groups"),
  hostname: {
    ...teller("-s|--short", ""),
    fileOptions: { read: "-F|--file=" },
    activeOptions: {
      "sets the machine's name": "-F|--file= -b|--boot",
      [NETWORK]: "-f|--fqdn|--long -d|--domain -a|--alias -A|--all-fqdns -i|--ip-address",
    },
    inspect: ({ operands }) => (operands.length > 0 ? { does: "sets the machine's name" } : {}),
    examples: { looking: ["hostname -s"], acting: ["hostname web", "hostname -F names.txt"] },
  },
  // On a Mac it runs a command for another processor.
  arch: {
    ...teller("-x86_64 -arm64 -arm64e -i386 -32 -64 -c -arch= -d= -e=", ""),
    syntax: "posix",
    inspect: ({ operands }) => (operands.length > 0 ? { does: "runs another command", commands: [operands] } : {}),
    examples: { looking: ["arch"], acting: ["arch -x86_64 make"] },
  },
  nproc: teller("--all --ignore=", "nproc"),
  uptime: teller("-p|--pretty -s|--since", "uptime"),
  free: teller(`${letters("bkmghltw")} --si --human --total --wide`, "free -h"),
  sw_vers: teller(
    "-productName -productVersion -buildVersion --productName --productVersion --buildVersion",
    "sw_vers",
  ),
  tty: teller("-s|--silent|--quiet", "tty"),
  locale: teller("-a|--all-locales -c|--category-name -k|--keyword-name", "locale -a"),
  getconf: teller("-a", "getconf PAGESIZE"),
  printenv: {
    ...teller("-0|--null", ""),
    syntax: "posix",
    inspect: inspectPrintenv,
    examples: { looking: ["printenv HOME PATH"], acting: ["printenv", "printenv GITHUB_TOKEN", 'printenv "$name"'] },
  },
  ps: { syntax: "text", operands: "text...", does: SHOWS_ARGUMENTS, examples: { acting: ["ps aux"] } },
  ...each("kill pkill killall", {
    syntax: "text",
    operands: "text...",
    does: "signals other programs",
    classify: classifyKill,
    examples: { acting: ["kill -9 1234"] },
  }),
};
