import { InputError } from "../base/errors.ts";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function millisecondsIn(age: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(age.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS[unit] ?? 0);
}

export function readAge(age: string, flag: string): number {
  const milliseconds = millisecondsIn(age);
  if (milliseconds === undefined)
    throw new InputError(`${flag} "${age}" is not an age. Give a number and one of s, m, h, d or w, such as 30d.`);
  return milliseconds;
}

/** An age, or an ISO 8601 date or time. With no zone it is UTC, as the log is. */
export function readTime(text: string, flag: string): number {
  const age = millisecondsIn(text);
  if (age !== undefined) return Date.now() - age;
  const iso = text.trim().replace(" ", "T");
  const time = /^\d{4}-\d\d-\d\d(T|$)/.test(iso) ? Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso) : Number.NaN;
  if (Number.isNaN(time))
    throw new InputError(`${flag} "${text}" is not a time. Give an age such as 7d, or a date such as 2026-01-31.`);
  return time;
}
