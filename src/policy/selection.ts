import type { Place } from "../model/place.ts";
import { normalisePlace } from "../model/place.ts";
import { rulebookFor } from "./rulebook.ts";
import type { Policy, Rule } from "./rules.ts";

/** The rules in force in a place, in order; with a category, only those whose key reaches it. */
export function rulesInForce(policy: Policy, place: Place, category?: string): readonly Rule[] {
  const book = rulebookFor(policy, normalisePlace(place));
  return category === undefined ? book.rules : book.lane({ category }).entries.map(({ rule }) => rule);
}
