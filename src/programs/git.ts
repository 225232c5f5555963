// Git itself: its own options, and the aliases that a line defines.

import { words } from "../base/text.ts";
import { handingTo, joined, RUNS, running, valuesOf, without, withVersion } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { literalWord } from "./_words.ts";
import { CHANGES } from "./git-changes.ts";
import { GIT_CLASSES } from "./git-classes.ts";
import { HISTORY } from "./git-history.ts";
import { QUERIES } from "./git-queries.ts";
import { REFS } from "./git-refs.ts";
import { TRANSFERS } from "./git-transfers.ts";

/** What `git -c alias.NAME=… NAME` stands for. */
function inspectAlias(invocation: Invocation): Inspection {
  const [name, ...rest] = invocation.operands;
  const key = `alias.${name?.text}=`.toLowerCase();
  const setting = valuesOf(invocation, "-c").findLast(({ text }) => text.toLowerCase().startsWith(key));
  if (!setting) return running([]);
  const alias = without(setting, /^[^=]*=/);
  if (alias.text.startsWith("!")) return running([], [joined([without(alias, /^!/), ...rest])]);
  return handingTo("git", [...(alias.computed ? [alias] : words(alias.text).map(literalWord)), ...rest]);
}

export const GIT: Records = {
  git: withVersion("-v|--version", {
    options: `--no-replace-objects --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --no-lazy-fetch`,
    neutralOptions: "-P|--no-pager --no-optional-locks --no-advice",
    droppedOption: "--no-pager",
    directoryOptions: "-C=",
    riskyOptions: "-c= --exec-path? --config-env=",
    plainValues:
      /^((user\.(name|email)|(color|advice)\.\w+|init\.defaultbranch|core\.quotepath)=.*|(commit|tag)\.gpgsign=false)$/i,
    activeOptions: {
      [RUNS]: "-p|--paginate -h|--help",
      "takes its settings or files from another place":
        "--git-dir= --work-tree= --bare --namespace= --super-prefix= --attr-source= --shallow-file=",
    },
    subcommands: { ...HISTORY, ...QUERIES, ...REFS, ...CHANGES, ...TRANSFERS },
    does: "is given a subcommand that is not known only to look",
    runs: { as: "runner" },
    inspect: inspectAlias,
    ...GIT_CLASSES,
    examples: {
      "@queries": ["git ls-remote origin"],
      "@destructive": ["git reset --hard", "git push --force origin topic", "git push --force origin main"],
      "@publishes": ["git push origin main", "git push --force origin main"],
      looking: ["git --version", "git --no-pager log -1", "git -C src status --short"],
      acting: [
        "git -c core.pager=cat log",
        "git --config-env=core.pager=TOOL log",
        "git --exec-path=. status",
        "git --paginate log",
        "git --help log",
        "git --git-dir=other status",
        "git --work-tree other diff",
        "git an-alias",
      ],
    },
  }),
};
