// Finds places in JSON text that is known to be valid, so that one value can be read or replaced while every other
// byte stays as its sender wrote it.

export interface Span {
  start: number;
  end: number;
}

/** The index just past the string that opens at `start`, or -1 if it is not closed. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === 0x5c) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return -1;
}

/** Calls `visit` for each string, bracket, comma and colon. Returning `false` stops the scan. */
export function scanTokens(text: string, visit: (token: string, start: number, end: number) => unknown): void {
  const token = /["{}[\],:]/g;
  while (token.test(text)) {
    const start = token.lastIndex - 1;
    const character = text.charAt(start);
    const end = character === '"' ? endOfString(text, start) : start + 1;
    if (end === -1 || visit(character, start, end) === false) return;
    token.lastIndex = end;
  }
}

/** The values directly inside an object or an array, with their keys. */
export function childrenOf(text: string): (Span & { key?: string })[] {
  const children: (Span & { key?: string })[] = [];
  let depth = 0;
  let start = 0;
  let key: string | undefined;
  scanTokens(text, (token, at, end) => {
    if (token === "{" || token === "[") {
      if (++depth === 1) start = end;
    } else if (depth === 1 && token === ":") {
      key = JSON.parse(text.slice(start, at)) as string;
      start = end;
    } else if (token !== '"' && token !== ":") {
      if (depth === 1 && text.slice(start, at).trim() !== "") children.push({ key, start, end: at });
      if (depth === 1) start = end;
      if (token !== ",") depth--;
    }
  });
  return children;
}

export function memberSpan(text: string, key: string): Span | undefined {
  return childrenOf(text).findLast((child) => child.key === key);
}

export function replaceSpan(text: string, { start, end }: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
