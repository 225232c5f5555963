// Compressors, zip and unzip. What an archive holds cannot be told from the command.
import { allWithin, each, HELP, HERE, has, letters, reader, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import { edited } from "./_words.ts";

const PACKING = `-c|--stdout|--to-stdout -d|--decompress|--uncompress -z|--compress -f|--force -k|--keep -l|--list -t|--test
  -n|--no-name -N|--name -q|--quiet -v|--verbose -r|--recursive -S|--suffix= -T|--threads= -e|--extreme --fast --best
  --rsyncable --rm ${letters("0123456789")} ${HELP}`;

function compressor(name: string, ending: string, alwaysUnpacks = false): ProgramRecord {
  const inspect = (invocation: Invocation): Inspection => {
    const { operands } = invocation;
    const tree = has(invocation, "-r") ? {} : undefined;
    if (has(invocation, "-c -l -t")) return { files: uses("read", operands, tree) };
    const suffix = valuesOf(invocation, "-S").at(-1)?.text ?? ending;
    const unpacked = (text: string): string => (text.endsWith(suffix) ? text.slice(0, -suffix.length) : text);
    const rename = alwaysUnpacks || has(invocation, "-d") ? unpacked : (text: string) => text + suffix;
    const keeps = has(invocation, "-k") || (ending === ".zst" && !has(invocation, "--rm"));
    const results = operands.map((word) => edited(word, rename));
    return { files: [...uses(keeps ? "read" : "move", operands, tree), ...uses("write", results)] };
  };
  return {
    options: PACKING,
    fileOptions: { write: "-o=" },
    operands: "move...",
    does: "packs or unpacks files",
    inspect,
    examples: { acting: [`${name} names.txt`] },
  };
}

function inspectZip(invocation: Invocation): Inspection {
  const { operands, given } = invocation;
  const members = operands.slice(1, given("-x -i")[0]?.operandsBefore || undefined);
  const tree = has(invocation, "-r -R") ? { followsLinks: !has(invocation, "-y") } : undefined;
  const sources = has(invocation, "-d") ? [] : has(invocation, "-R") ? [HERE] : members;
  return {
    files: [...uses("write", operands.slice(0, 1)), ...uses(has(invocation, "-m") ? "move" : "read", sources, tree)],
    unknown: operands.slice(1 + members.length),
  };
}

function inspectUnzip(invocation: Invocation): Inspection {
  const archive = uses("read", invocation.operands.slice(0, 1));
  if (has(invocation, "-l -t -p -c -v -z -Z")) return { files: archive };
  const folder = valuesOf(invocation, "-d").at(-1);
  const members = allWithin(folder, invocation.operands.slice(1));
  return { files: [...archive, ...uses("write", [folder ?? HERE, ...members])] };
}

export const ARCHIVES: Records = {
  gzip: compressor("gzip", ".gz"),
  gunzip: compressor("gunzip", ".gz", true),
  bzip2: compressor("bzip2", ".bz2"),
  bunzip2: compressor("bunzip2", ".bz2", true),
  xz: compressor("xz", ".xz"),
  unxz: compressor("unxz", ".xz", true),
  zstd: compressor("zstd", ".zst"),
  unzstd: compressor("unzstd", ".zst", true),
  ...each(
    "zcat gzcat bzcat xzcat zstdcat",
    reader("-f|--force -q|--quiet -v|--verbose", { examples: { looking: ["zcat -f names.txt"] } }),
  ),
  zip: {
    options: `-r|--recurse-paths -R|--recurse-patterns -m|--move -d|--delete -u|--update -f|--freshen -j|--junk-paths
      -q|--quiet -v|--verbose -y|--symlinks -e|--encrypt -x|--exclude -i|--include -P|--password= -b|--temp-path= -n= -t=
      -Z= -T|--test -FS ${letters("0123456789@DgloX")}`,
    fileOptions: { write: "-O|--out|--output-file=" },
    riskyOptions: "-TT|--unzip-command=",
    operands: "write read...",
    does: "writes an archive",
    inspect: inspectZip,
    examples: { acting: ["zip -r all.zip src"] },
  },
  unzip: {
    unpacks: "...",
    options: `${letters("1abcCfjLlnopqtuvxXzZ")} -d= -P=`,
    operands: "read text...",
    does: "unpacks an archive",
    inspect: inspectUnzip,
    examples: { acting: ["unzip -o all.zip -d src"] },
  },
};
