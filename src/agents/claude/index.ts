import { asObject, lookUp } from "../../base/json.ts";
import { buildCall, operationsFor, readGenericCall } from "../../calls/generic.ts";
import { type Dialect, READ_CATEGORIES } from "../dialect.ts";

/** Tools whose kind alone would put them in another category than fx's equivalent. */
const CATEGORY_OF_TOOL: Record<string, string> = { Glob: "glob", LS: "list", WebSearch: "web_search" };

export const claude: Dialect = {
  id: "claude",
  name: "Claude",
  recognises: /claude-(agent|code)-acp$/,
  readCall(toolCall) {
    const category = lookUp(CATEGORY_OF_TOOL, toolCall.name);
    return category ? buildCall(toolCall, operationsFor(category, toolCall)) : readGenericCall(toolCall);
  },
  askingModes: ["default", "plan"],
  // It goes straight from pending to failed, and marks the failures that never ran.
  showsRun: ({ status, _meta }) =>
    status === "in_progress" ||
    status === "completed" ||
    (status === "failed" && asObject(asObject(_meta).claudeCode).nonExecutionKind === undefined),
  blindSpots: [
    {
      categories: READ_CATEGORIES,
      mend: 'add "Read" and "Bash" to permissions.ask in its settings.json, since it also runs read-only commands unasked',
    },
  ],
  withoutLabels(update) {
    const { toolName: _toolName, ...claudeCode } = asObject(asObject(update._meta).claudeCode);
    return { ...update, _meta: { ...asObject(update._meta), claudeCode } };
  },
  callsOnly: {
    meta({ claudeCode }) {
      const { nonExecutionKind } = asObject(claudeCode);
      return nonExecutionKind ? { claudeCode: { nonExecutionKind } } : undefined;
    },
  },
};
