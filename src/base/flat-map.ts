/** For code that runs on every call. In Node 20 the built-in method made up a quarter of a decision's time. */
export function flatMap<T, U>(items: readonly T[], map: (item: T, index: number) => readonly U[]): U[] {
  const all: U[] = [];
  for (let index = 0; index < items.length; index++) for (const one of map(items[index] as T, index)) all.push(one);
  return all;
}
