/** Sets a key, and forgets the oldest once there are too many, so that a side that never finishes cannot fill memory. */
export function setBounded<K, V>(map: Map<K, V>, key: K, value: V, limit: number): void {
  map.set(key, value);
  if (map.size > limit) map.delete(map.keys().next().value as K);
}
