// rsync and scp. A path on another machine is no file of this one.

import type { Tree } from "../model/call.ts";
import type { Classes } from "../model/classes.ts";
import { HELP, has, letters, NETWORK, uses, valuesOf } from "./_helpers.ts";
import type { FileUse, Inspection, Invocation, Records, Situation } from "./_record.ts";
import { sending } from "./_sending.ts";
import { edited, HOLE, type Word } from "./_words.ts";
import { destination } from "./copiers.ts";

const DELETES = "--delete|--del --delete-before --delete-during --delete-delay --delete-after --delete-excluded";

const isLocal = ({ template }: Word): boolean => !/^[^/]+:/.test(template);

function copy({ operands }: Invocation, tree: Tree | undefined, access: "read" | "move" = "read"): FileUse[] {
  const target = operands.length > 1 ? operands.at(-1) : undefined;
  if (!target) return uses("list", operands.filter(isLocal));
  const sources = operands.slice(0, -1);
  const names = sources.map((word) => edited(word, (text) => text.replace(/^[^/]+:/, "")));
  return [
    ...uses(access, sources.filter(isLocal), tree),
    ...(isLocal(target) ? destination(target, names, !!tree) : []),
  ];
}

function inspectRsync(invocation: Invocation): Inspection {
  const tree = has(invocation, "-r -a -d --files-from") ? { followsLinks: has(invocation, "-L -k") } : undefined;
  const emptied = has(invocation, DELETES.replace("|", " ")) ? invocation.operands.slice(1).slice(-1) : [];
  return {
    files: [
      ...copy(invocation, tree, has(invocation, "--remove-source-files") ? "move" : "read"),
      ...uses("delete", emptied.filter(isLocal), {}),
    ],
    scripts: valuesOf(invocation, "-e"),
  };
}

function classifyCopy(invocation: Invocation, situation: Situation): Classes {
  const [target, ...sources] = invocation.operands.toReversed();
  if (!target || (isLocal(target) && !target.template.startsWith(HOLE))) return {};
  if (isLocal(target) && situation.pathOf(target).startsWith("/tmp/")) return {};
  const deletes = !isLocal(target) && has(invocation, DELETES.replace("|", " "));
  return {
    ...sending(sources.some(isLocal) && "local files", [target]),
    "@destructive": deletes ? `removes the files in ${target.text}` : undefined,
  };
}

export const REMOTE_COPIERS: Records = {
  rsync: {
    options: `-a|--archive -r|--recursive -v|--verbose -q|--quiet -z|--compress -n|--dry-run -c|--checksum -u|--update
      -R|--relative -b|--backup -d|--dirs -l|--links -L|--copy-links -k|--copy-dirlinks -K|--keep-dirlinks -H|--hard-links
      -p|--perms -E|--executability -A|--acls -X|--xattrs -o|--owner -g|--group -t|--times -O|--omit-dir-times -S|--sparse
      -W|--whole-file -x|--one-file-system -m|--prune-empty-dirs -I|--ignore-times -C|--cvs-exclude -h|--human-readable
      -i|--itemize-changes -0|--from0 ${letters("46DFP")} -f|--filter= --exclude= --include= --progress --partial --stats
      --inplace --append --existing --ignore-existing --size-only --list-only --mkpath --force --remove-source-files --info=
      --chmod= --chown= --suffix= --bwlimit= --timeout= --port= --max-size= --min-size= --out-format= ${DELETES} ${HELP}`,
    fileOptions: {
      read: "--exclude-from= --include-from= --files-from= --password-file= --read-batch= --link-dest= --copy-dest=",
      write: "--log-file= --write-batch= --backup-dir= --partial-dir= -T|--temp-dir=",
    },
    riskyOptions: "-e|--rsh= --rsync-path=",
    operands: "read... write",
    does: "copies files",
    inspect: inspectRsync,
    classify: classifyCopy,
    examples: { acting: ["rsync -a src/ copy", "rsync -a --delete src host:app"] },
  },
  scp: {
    options: `${letters("346ABCOpqRrsTv")} -c= -J= -l= -o= -P= -X= -i= -F=`,
    riskyOptions: "-S= -D=",
    operands: "read... write",
    does: NETWORK,
    inspect: (invocation) => ({ files: copy(invocation, has(invocation, "-r") ? { followsLinks: true } : undefined) }),
    classify: classifyCopy,
    examples: { "@uploads": ["scp README.md host:"], acting: ["scp README.md host:"] },
  },
};
