// What a live client chooses for itself, and so must replace what the recorded frames say.

export type Rewrite = (text: string) => string;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Each pair is a recorded folder and the live one. The deepest that fits counts, and of two alike, the later. */
export function withLiveFolders(...pairs: [recorded: unknown, live: unknown][]): Rewrite {
  const folders = new Map<string, string>();
  for (const [recorded, live] of pairs)
    if (typeof recorded === "string" && recorded.length > 1)
      folders.set(inJson(recorded), inJson(typeof live === "string" ? live : recorded));
  if (folders.size === 0) return (text) => text;
  const literals = [...folders.keys()].sort((a, b) => b.length - a.length).map((path) => path.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<=^|[^\\w.-]|\\\\[nt])(?:${literals.join("|")})(?![\\w-]|\\.\\w)`, "g");
  return (text) => text.replace(pattern, (recorded) => folders.get(recorded) ?? recorded);
}

/** Hooks spell the name of that member in several ways. */
export function withLiveSession(text: string, recorded: string | undefined, live: string | undefined): string {
  if (recorded === undefined || live === undefined || recorded === live) return text;
  return text.replace(/(session_?id":\s*")([^"]*)/gi, (member, name, id) =>
    id === inJson(recorded) ? name + inJson(live) : member,
  );
}

export interface Terminals {
  noteCreated(liveId: string): void;
  withLiveIds: Rewrite;
}

/** A recorded id stands for the terminal made just before its first mention. */
export function createTerminals(): Terminals {
  const liveIds = new Map<string, string>();
  let latest: string | undefined;
  return {
    noteCreated(liveId) {
      latest = liveId;
    },
    withLiveIds(text) {
      if (latest === undefined) return text;
      return text.replace(/(?<="terminalId":\s*")[^"]*/g, (recorded) => {
        const liveId = liveIds.get(recorded) ?? latest ?? recorded;
        liveIds.set(recorded, liveId);
        return inJson(liveId);
      });
    },
  };
}
