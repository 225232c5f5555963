import type { PathEffect } from "../model/call.ts";
import { isWithin } from "../model/place.ts";
import { markPath, pathsBeneath } from "../pattern/paths.ts";
import { atMostAsk, type Check, doubt, lookup, strictest, type TableName, worstCase } from "./check.ts";
import type { Context, Location, PathPart } from "./parts.ts";

/** The keys whose denies reach an operation of another category. */
const REACHING_KEYS: Record<PathEffect, ("read" | "edit")[]> = {
  look: [],
  read: ["read"],
  write: ["edit"],
  remove: ["edit"],
  move: ["edit", "read"],
};

const takesAway = (effect: PathEffect): boolean => effect === "remove" || effect === "move";

/** A category's own table. An edit is a whole file, unless it is known to be a replacement within one. */
export function tableOf(category: string, tool?: string): TableName {
  return category === "edit" ? (tool === "edit_file" ? tool : "write_file") : (category as TableName);
}

export function protectionOf({ absolute, subject }: Location, effect: PathEffect, context: Context): Check[] {
  if (effect === "look" || effect === "read") return [];
  const isHit = context.protectedPaths?.some(
    (path) => isWithin(absolute, path) || (takesAway(effect) && isWithin(path, absolute)),
  );
  return isHit
    ? [doubt(`it could change ${subject}, which holds the rules, credentials or records of this session`)]
    : [];
}

function locationChecks(part: PathPart, location: Location, kind: string, context: Context): Check[] {
  const { category, tool, effect } = part;
  const text = markPath(location.absolute, context);
  const readAs = location.writtenAs === undefined ? undefined : `on disk it is ${location.subject}: `;
  const keys = category === "edit" || category === "read" ? [] : REACHING_KEYS[effect];
  const holders = [...(category === "delete_file" || category === "rename_file" ? ([category] as const) : []), ...keys];
  const beneath = takesAway(effect)
    ? holders.map((key) => worstCase(`beneath ${key}`, pathsBeneath(location.absolute, context)))
    : [];
  return [
    part.explicitOnly
      ? lookup("read explicit", text, readAs)
      : lookup(tableOf(category, tool), text, readAs, part.kind ?? kind),
    ...keys.map((key) => lookup(`${key} denies`, text, readAs)),
    atMostAsk(strictest(beneath), (rule) => `${readAs ?? ""}it holds paths that ${rule} denies`),
    ...protectionOf(location, effect, context),
  ];
}

export function pathChecks(part: PathPart, kind: string, context: Context): Check[] {
  return part.locations.flatMap((location) => locationChecks(part, location, kind, context));
}
