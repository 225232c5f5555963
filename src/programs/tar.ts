// tar. What an archive holds cannot be told from the command.

import { HELP, HERE, uses, within } from "./_helpers.ts";
import { optionsOf } from "./_options.ts";
import type { GivenOption, Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import type { Word } from "./_words.ts";

/** A first word with no dash is a cluster of options, whose values follow in order: `tar czf all.tgz src`. */
function withOldStyle({ options, operands }: Invocation): { options: GivenOption[]; operands: Word[] } {
  const [first, ...rest] = operands;
  if (!first || options[0]?.operandsBefore === 0 || !/^[A-Za-z]+$/.test(first.text)) return { options, operands };
  const bundled = [...first.text].map((letter): GivenOption => {
    const spec = optionsOf(RECORD).get(`-${letter}`);
    return {
      names: spec?.names ?? [`-${letter}`],
      values: rest.splice(0, spec?.takes === 1 ? 1 : 0),
      written: [first],
    };
  });
  const used = operands.length - rest.length;
  const later = options.map((option) => ({ ...option, operandsBefore: (option.operandsBefore ?? 0) - used }));
  return { options: [...bundled, ...later], operands: rest };
}

function inspect(invocation: Invocation): Inspection {
  const { options, operands } = withOldStyle(invocation);
  const given = (...wanted: string[]) => options.filter(({ names }) => names.some((name) => wanted.includes(name)));
  const values = (...wanted: string[]) => given(...wanted).flatMap((option) => option.values);
  const isGiven = (...wanted: string[]) => given(...wanted).length > 0;
  // Each -C holds for the operands after it, and starts from the one before.
  const folderAt = (at: number) =>
    given("-C")
      .flatMap((option) => ((option.operandsBefore ?? 0) <= at ? option.values : []))
      .reduce<Word | undefined>(within, undefined);
  const members = operands.map((word, at) => within(folderAt(at), word));
  const packs = isGiven("-c", "-r", "-u", "-A");
  const unpacked = isGiven("-x") && !isGiven("-O") ? [folderAt(operands.length) ?? HERE, ...members] : [];
  return {
    files: [
      ...uses(packs || isGiven("--delete") ? "write" : "read", values("-f")),
      ...uses("read", values("-T", "-X")),
      ...uses(isGiven("--remove-files") ? "move" : "read", packs || isGiven("-d") ? members : [], {
        followsLinks: isGiven("-h"),
      }),
      ...uses("write", unpacked),
    ],
    implies: options.flatMap(({ names, owner, values }) => (owner || values.length > 0 ? [] : names.slice(0, 1))),
    scripts: values("-I", "-F", "--to-command"),
  };
}

const RECORD: ProgramRecord = {
  options: `-c|--create -x|--extract|--get -t|--list -r|--append -u|--update -A|--catenate|--concatenate -d|--diff|--compare
    --delete -f|--file= -C|--directory= -T|--files-from= -X|--exclude-from= -z|--gzip|--gunzip -j|--bzip2 -J|--xz --zstd
    -Z|--compress -a|--auto-compress -v|--verbose -O|--to-stdout -h|--dereference -k|--keep-old-files -m|--touch -o
    -p|--preserve-permissions|--same-permissions -P|--absolute-names -S|--sparse -b|--blocking-factor= -H|--format=
    -N|--newer= --exclude= --exclude-vcs --strip-components= --transform|--xform= --owner= --group= --mode= --mtime= --sort=
    --numeric-owner --no-same-owner --no-same-permissions --overwrite --remove-files --wildcards --null --no-recursion
    --one-file-system --no-xattrs --totals --checkpoint? ${HELP}`,
  fileOptions: { write: "-g|--listed-incremental= --index-file=" },
  riskyOptions: `-I|--use-compress-program= -F|--info-script|--new-volume-script= --to-command= --checkpoint-action=
    --rsh-command= --rmt-command=`,
  operands: "read...",
  does: "packs or unpacks files",
  destroys: { "removes the files that it packs": "--remove-files" },
  unpacks: "...",
  inspect,
  examples: { acting: ["tar czf all.tgz src", "tar -xf all.tgz -C src"] },
};

export const TAR: Records = { "tar|gtar|bsdtar": RECORD };
