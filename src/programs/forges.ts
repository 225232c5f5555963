// GitLab's command line, and version control other than git.

import { outlined } from "./_helpers.ts";
import type { Records } from "./_record.ts";

export const FORGES: Records = {
  ...outlined("glab", {
    options: "-X|--method= -R|--repo=",
    queries: `mr|issue|ci|release|repo list|ls|view|diff|status|trace !-w|--web,
      api !-X|-f|-F|--field|--raw-field|--input|--hostname !.*(variables|token|://).*`,
    destroys: { "deletes from GitLab": "repo|project|release|issue|mr|variable delete, api -X=DELETE" },
    publishes: { "merges or releases": "mr merge|accept, release create|upload" },
    uploads: { "sends files to a snippet": "snippet create" },
  }),
  ...outlined("hg", { destroys: { "discards changes": "purge|strip|revert, update|up -C|--clean" } }),
  ...outlined("svn", {
    destroys: { "discards changes": "revert" },
    publishes: { "commits to the server": "commit|ci" },
  }),
  ...outlined("git-filter-repo bfg", { destroys: { "rewrites the history": "... !--analyze|--version" } }),
};
