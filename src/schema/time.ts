import { type TString, Type } from '@sinclair/typebox';
import { fail } from '../problem/problem.js';
import { INSTANT, INSTANT_HINT, isOnRealDay } from '../record/instant.js';
import { locate, type Origin } from '../yaml/origin.js';

// Times and durations are numbers of milliseconds.

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
const UNITS: Record<string, number> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };

export const Instant = Type.String({ pattern: INSTANT, patternHint: INSTANT_HINT });

export const duration = (description: string): TString =>
  Type.String({
    description,
    pattern: '^(?:\\d{1,5}[dhms]){1,4}$',
    patternHint: 'a duration such as 30m, 1h30m or 2d',
  });

export function parseDuration(text: string): number {
  return [...text.matchAll(/(\d+)(\w)/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0),
    0,
  );
}

/** Reads text that fits `Instant`. */
export function parseInstant(text: string, origin: Origin): number {
  if (!isOnRealDay(text)) fail('invalid-time', `There is no day ${text.slice(0, 10)}. Correct it.`, locate(origin));
  return Date.parse(text);
}

/** RFC 3339 in UTC, to the second. */
export function formatInstant(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** For messages: `Saturday 2027-01-09T21:00:00Z`. */
export function describeInstant(time: number): string {
  return `${WEEKDAYS[new Date(time).getUTCDay()]} ${formatInstant(time)}`;
}
