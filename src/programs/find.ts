// find. The commands of -exec and its kind are judged apart, so with them find itself still only looks.
import { NAMES_FILES, orHere, uses } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { boundOf } from "./find-bounds.ts";
import { BARE, readFind, VALUED, WRITING } from "./find-expression.ts";

function inspect({ operands }: Invocation): Inspection {
  const { starts, terms, followsLinks, stray, doubt } = readFind(operands);
  const named = (names: RegExp) => terms.filter(({ name }) => names.test(name));
  const lists = named(/^-files0-from$/).flatMap(({ values }) => values);
  const references = named(/^-(.?newer|newer.[aBcm]|samefile)$/).flatMap(({ values }) => values);
  const outputs = terms.flatMap(({ name, values }) => (WRITING.includes(name) ? values.slice(0, 1) : []));
  const deletes = named(/^-delete$/).length > 0;
  const does = lists.length > 0 ? NAMES_FILES : doubt;
  const tree = { ...(does ? {} : boundOf(terms)), followsLinks };
  const printsMore = named(/^-(printf|ls|-?help|-?version)$/).length > 0 || outputs.length > 0;
  return {
    files: [
      ...(deletes ? uses("delete", orHere(starts), tree) : uses("list", orHere(starts))),
      ...uses("list", references),
      ...uses("read", lists),
      ...uses("write", outputs),
    ],
    unknown: stray,
    // A lone dash would be dropped as standard output, but here it is a file's name.
    does: does ?? (deletes ? "removes what it finds" : outputs[0] && `writes ${outputs[0].text}`),
    implies: deletes ? ["-delete"] : [],
    prints: does || printsMore ? undefined : uses("list", orHere(starts), tree),
  };
}

export const FIND: Records = {
  "find|gfind": {
    options: [...BARE, ...VALUED.map((name) => `${name}=`)].join(" "),
    riskyOptions: "-delete",
    syntax: "text",
    operands: "list...",
    looks: true,
    writesAsRedirect: true,
    inspect,
    examples: {
      looking: [
        "find . -name '*.ts' -not -path './node_modules/*'",
        "find -L src -maxdepth 2 -type f -newer README.md -print0",
        "find . -name -delete",
        "find . -name *.md",
        'find src -name "$name"',
      ],
      acting: [
        "find . -name '*.ts' -delete",
        "find . -name -exec -delete",
        "find . -exec true {} + -delete",
        "find . -fprint names.txt",
        "find . -fprintf names.txt %p",
        "find . -fls -",
        "find -files0-from names.txt",
        "find . $action",
        'find "$folder"',
        "find . -name *",
        'find "$start"ame -name -delete',
        'find . -exec true "$end" -delete -name \\;',
      ],
    },
  },
};
