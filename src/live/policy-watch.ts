// A policy is read once. This notices when its files no longer say what is in force.

import { readFileSync, statSync } from "node:fs";
import { orNothing } from "../base/errors.ts";

function stampOf(file: string): string | undefined {
  const stats = orNothing(() => statSync(file));
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
}

/** Gives a function that names the first file whose content has changed since now. A pipe is not watched. */
export function watchFiles(files: readonly string[]): () => string | undefined {
  const watched = files.flatMap((file) => {
    const stamp = stampOf(file);
    const content = stamp && orNothing(() => readFileSync(file));
    return content ? [{ file, stamp: stamp as string | undefined, content, differs: false }] : [];
  });
  return () =>
    watched.find((one) => {
      const stamp = stampOf(one.file);
      if (stamp !== one.stamp) one.differs = !(stamp && orNothing(() => readFileSync(one.file))?.equals(one.content));
      one.stamp = stamp;
      return one.differs;
    })?.file;
}
