import type * as V8 from "node:v8";
import { lazyPackage } from "../base/lazy.ts";

const v8 = lazyPackage<typeof V8>("node:v8");

/** V8 lets garbage grow to as much as four times what is in use, which a command that holds many calls cannot afford. */
export function collectSooner(garbagePercent = 25): void {
  v8().setFlagsFromString(`--heap-growing-percent=${garbagePercent}`);
}

/** Over a long stream V8 keeps doubling its young generation, which costs some 25 MB and gains no speed. */
export function keepHeapSmall(): void {
  v8().setFlagsFromString("--semi-space-growth-factor=1");
}
