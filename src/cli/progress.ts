// A long read shows how far it has come, on a terminal only.
import { printable } from "../base/text.ts";
import { masked } from "./io.ts";

export interface ProgressBar {
  show(label: string, share: () => number): void;
  clear(): void;
}

const AFTER_MS = 500;
const EVERY_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

export function createProgress(): ProgressBar {
  let dueAt = performance.now() + AFTER_MS;
  let isShown = false;
  return {
    show(label, share) {
      if (!process.stderr.isTTY || performance.now() < dueAt) return;
      dueAt = performance.now() + EVERY_MS;
      isShown = true;
      process.stderr.write(
        `${CLEAR_LINE}${printable(masked(label)).slice(-60)}: ${Math.min(100, Math.floor(100 * share()))}%`,
      );
    },
    clear() {
      if (isShown) process.stderr.write(CLEAR_LINE);
      isShown = false;
    },
  };
}
