/** Node 20's own takes several times as long, and planning one call makes dozens of such lists. */
export function flatMap<T, U>(items: readonly T[], map: (item: T, index: number) => U | readonly U[]): U[] {
  const all: U[] = [];
  for (let index = 0; index < items.length; index++) {
    const mapped = map(items[index] as T, index);
    if (Array.isArray(mapped)) for (const one of mapped) all.push(one);
    else all.push(mapped as U);
  }
  return all;
}
