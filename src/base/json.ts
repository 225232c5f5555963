export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function isOneOf<T extends string>(choices: readonly T[], value: unknown): value is T {
  return choices.includes(value as T);
}

/** Looks up a key that came from outside, so that "constructor" finds nothing. */
export function lookUp<T>(table: Record<string, T>, key: string | undefined): T | undefined {
  return key !== undefined && Object.hasOwn(table, key) ? table[key] : undefined;
}

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** Every string in a value, in order. Iterative, because a frame may nest deeper than the call stack. */
export function stringsIn(value: unknown): string[] {
  const found: string[] = [];
  const stack = [value];
  while (stack.length > 0) {
    const item = stack.pop();
    if (typeof item === "string") found.push(item);
    else if (typeof item === "object" && item !== null) {
      for (const child of Object.values(item).reverse()) stack.push(child);
    }
  }
  return found;
}

/** Reading and writing JSON recurse, so what comes from outside is held to this depth first. */
export const MAX_JSON_DEPTH = 500;

export function isTooDeep(value: unknown, room = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((child) => isTooDeep(child, room - 1));
}

/** A copy with `null` in place of whatever lies too deep. */
export function cutToDepth(value: unknown, room = MAX_JSON_DEPTH): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (room === 0) return null;
  if (Array.isArray(value)) return value.map((child) => cutToDepth(child, room - 1));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, cutToDepth(child, room - 1)]));
}

/** A copy of plain data with each string changed. `key` is the name under which the string stands. */
export function mapStrings<T>(data: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof data === "string") return change(data, key) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => mapStrings(item, change)) as T;
  if (!isObject(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, mapStrings(value, change, name)])) as T;
}
