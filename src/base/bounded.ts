/** Sets a key, and forgets the oldest once there are too many, so that a side that never finishes cannot fill memory. */
export function setBounded<K, V>(map: Map<K, V>, key: K, value: V, limit: number): void {
  map.set(key, value);
  if (map.size > limit) map.delete(map.keys().next().value as K);
}

const MOST_REMEMBERED = 5000;

/** A `Map` or a `WeakMap`. */
interface Memory<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** Makes a value once for its key. A `Map` that is full is emptied, which costs less than choosing what to forget. */
export function remembered<K, V>(memory: Memory<K, V>, key: K, make: (key: K) => V, limit = MOST_REMEMBERED): V {
  const known = memory.get(key);
  if (known !== undefined) return known;
  const value = make(key);
  if (memory instanceof Map && memory.size >= limit) memory.clear();
  memory.set(key, value);
  return value;
}
