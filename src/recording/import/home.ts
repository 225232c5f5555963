const HOME = String.raw`\/(?:home|Users)\/[^/\s"']+|\/root|[A-Za-z]:[\\/]Users[\\/][^\\/]+`;
const HOME_WITHIN = new RegExp(String.raw`(?<![\w./-])(${HOME})(?=[\\/\s"']|$)`);

/** The home folder that a path is in, by where systems put those. */
export const homeAbove = (path: string): string | undefined =>
  /^(\/(?:home|Users)\/[^/]+|\/root|[A-Za-z]:[\\/]Users[\\/][^\\/]+)(?=[\\/]|$)/.exec(path)?.[1];

/** The first home folder that a command names. */
export const homeNamedIn = (text: string): string | undefined => HOME_WITHIN.exec(text)?.[1];
