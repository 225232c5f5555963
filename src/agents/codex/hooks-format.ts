// The values for which Codex drops the whole of hooks.json.
import { memberNamed, membersOf } from "../../base/jsonc.ts";
import { BOOLEAN, type Format, fitting, listOf, objectOf, oneOf, orNull, type Shape, TEXT } from "../settings-shape.ts";

const EVENTS = `PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd UserPromptSubmit
  SubagentStart SubagentStop Stop Interrupt PreModelRequest`;

const withoutRepeats =
  (shape: Shape): Shape =>
  (node, name) => {
    const members = membersOf(node);
    const last = new Map(members.map((member) => [member.key, member]));
    const repeat = members.find((member) => last.get(member.key) !== member);
    return repeat ? { node: repeat.keyNode, problem: `"${repeat.key}" is there twice` } : shape(node, name);
  };

const HANDLER = objectOf(
  {
    type: oneOf("command mcp_tool prompt agent"),
    command: TEXT,
    timeout: orNull(fitting("a whole number", ({ value }) => Number.isInteger(value) && value >= 0)),
    async: BOOLEAN,
    statusMessage: orNull(TEXT),
  },
  (node) => (memberNamed(node, "type")?.value === "command" ? ["command"] : ["type"]),
);
const GROUP = objectOf({ matcher: orNull(TEXT), hooks: listOf(withoutRepeats(HANDLER)) });

export const FORMAT: Format = {
  agent: "Codex",
  shape: withoutRepeats(
    objectOf({
      description: orNull(TEXT),
      hooks: withoutRepeats(objectOf({ [EVENTS]: listOf(withoutRepeats(GROUP)) })),
      "*": fitting('removed, as only "hooks" and "description" may stand here', () => false),
    }),
  ),
};
