// What a live client chooses for itself, and so must replace what the recorded frames say.

export type Rewrite = (text: string) => string;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

export function withLiveFolder(recordedCwd: string, liveCwd: unknown): Rewrite | undefined {
  if (typeof liveCwd !== "string" || recordedCwd.length < 2) return undefined;
  const literal = inJson(recordedCwd).replace(/\W/g, "\\$&");
  const pattern = new RegExp(`(?<=^|[^\\w.-]|\\\\[nt])${literal}(?![\\w-]|\\.\\w)`, "g");
  return (text) => text.replace(pattern, () => inJson(liveCwd));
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
