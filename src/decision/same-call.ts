// An agent may ask about a call that its hook has reported already. Nobody is to be asked twice, and yet an answer
// must not stretch to more than it was given for.

import type { Operation } from "../model/call.ts";
import { absolute } from "../model/place.ts";
import type { Plan } from "../plan/plan.ts";

/** An agent's hook and its request can put one path in two categories, and spell one tool in two ways. */
function targetOf(operation: Operation, { context }: Plan): string | undefined {
  switch (operation.type) {
    case "command":
      return `runs ${operation.script.trim()}`;
    case "url":
      return `fetches ${operation.url}`;
    case "path":
      return `${operation.effect === "look" || operation.effect === "read" ? "reads" : "changes"} ${absolute(operation.path.trim(), context)}`;
    case "named":
      return `uses ${operation.category.replace(/\W/g, "_")}`;
    default:
      return undefined;
  }
}

/** Whether the later request names nothing that the earlier one did not. Leaving the sandbox is not counted here. */
export function addsNothing(earlier: Plan, later: Plan): boolean {
  const known = new Set(earlier.call.operations.map((operation) => targetOf(operation, earlier)));
  return later.call.operations.every((operation) => {
    const target = targetOf(operation, later);
    return target === undefined || known.has(target);
  });
}

export const escalates = ({ call }: Plan): boolean => call.operations.some(({ type }) => type === "escalation");
