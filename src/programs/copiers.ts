// Programs that copy, move or link files.

import type { Tree } from "../model/call.ts";
import { allWithin, HELP, HERE, has, letters, RUNS, uses, valuesOf } from "./_helpers.ts";
import { couldBeSeveral } from "./_options.ts";
import type { Access, FileUse, Inspection, Invocation, Records } from "./_record.ts";
import { edited, type Word } from "./_words.ts";

const COMMON = `-b --backup? -S|--suffix= -t|--target-directory= -T|--no-target-directory -v|--verbose ${HELP}`;
const FORCE = "-f|--force -i|--interactive";

/** What a copy writes. A source such as `a/.` puts its content straight into the destination, over whatever is there. */
export function destination(word: Word, sources: Word[], recurses: boolean): FileUse[] {
  const merges = recurses && sources.some(({ text }) => /(^|\/)\.$|\/$/.test(text));
  return [{ word, access: "write", receives: sources }, ...uses("write", merges ? [word] : [], {})];
}

function transfer(invocation: Invocation, access: Access, tree?: Tree): Inspection {
  const { operands } = invocation;
  const folder = valuesOf(invocation, "-t").at(-1);
  const target = folder ?? operands.at(-1);
  if (!target) return { files: [] };
  // A glob in the last place may hold sources as well as the destination.
  const sources = folder || couldBeSeveral(target) ? operands : operands.slice(0, -1);
  const parents = invocation.given("--parents").length > 0 ? sources : [];
  const whole = parents.map((word) => edited(word, (text) => `./${text}`));
  const written = has(invocation, "-T")
    ? uses("write", [target], tree && {})
    : destination(target, sources, !!tree && access === "read");
  return { files: [...uses(access, sources, tree), ...written, ...uses("write", allWithin(target, whole))] };
}

export const COPIERS: Records = {
  cp: {
    options: `${COMMON} ${FORCE} -r|-R|--recursive -a|--archive --attributes-only --copy-contents -l|--link -L|--dereference
      -n|--no-clobber -P|--no-dereference --preserve? --no-preserve= --parents --reflink? --remove-destination --sparse=
      --strip-trailing-slashes -s|--symbolic-link -u --update? -x|--one-file-system --context? --debug ${letters("cdHNpXZ")}`,
    operands: "read... write",
    does: "copies files",
    destroys: { "wipes a file": "... /dev/(null|zero|u?random) (?!/tmp/|.*[.]log$).*" },
    inspect: (invocation) =>
      transfer(invocation, "read", has(invocation, "-r -a") ? { followsLinks: has(invocation, "-L") } : undefined),
    examples: { acting: ["cp src/a.ts src/b.ts", "cp -r src copy", "cp -t src README.md"] },
  },
  mv: {
    options: `${COMMON} ${FORCE} -n|--no-clobber --strip-trailing-slashes -u --update? -Z|--context -h --exchange --no-copy`,
    operands: "move... write",
    does: "moves files",
    inspect: (invocation) => transfer(invocation, "move", {}),
    destroys: { "moves files onto /dev/null": ".* ... /dev/null" },
    examples: { acting: ["mv src/a.ts src/b.ts"] },
  },
  // A link opens its target under another name, so the target counts as read.
  ln: {
    options: `${COMMON} ${FORCE} -s|--symbolic -d|-F|--directory -L|--logical -n|-h|--no-dereference -P|--physical
      -r|--relative -w`,
    operands: "read... write",
    does: "makes links",
    inspect(invocation) {
      const { operands } = invocation;
      if (operands.length !== 1 || has(invocation, "-t")) return transfer(invocation, "read");
      return { files: [...uses("read", operands), ...destination(HERE, operands, false)] };
    },
    examples: { acting: ["ln -s src/a.ts link.ts", "ln -s src/a.ts"] },
  },
  install: {
    options: `${COMMON} -c -C|--compare -d|--directory -D -g|--group= -m|--mode= -o|--owner= -p|--preserve-timestamps
      -s|--strip --preserve-context -Z --context?`,
    activeOptions: { [RUNS]: "--strip-program=" },
    operands: "read... write",
    does: "copies files",
    inspect: (invocation) =>
      has(invocation, "-d") ? { files: uses("write", invocation.operands) } : transfer(invocation, "read"),
    examples: { acting: ["install -m 755 src/a.ts src/b.ts", "install -d bin"] },
  },
};
