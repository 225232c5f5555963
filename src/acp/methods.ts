export const MAKES_SESSION = new Set(["session/new", "session/fork"]);
export const REOPENS_SESSION = new Set(["session/load", "session/resume"]);
export const OPENS_SESSION = new Set([...MAKES_SESSION, ...REOPENS_SESSION]);
