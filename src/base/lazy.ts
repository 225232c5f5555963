import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** Loads a package on first use. An editor starts the proxy for every session, so start-up pays only for what it runs. */
export function lazyPackage<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= require(name) as T;
    return loaded;
  };
}
