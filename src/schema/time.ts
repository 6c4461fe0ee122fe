import { type TString, Type } from '@sinclair/typebox';
import { fail } from '../problem/problem.js';
import { locate, type Origin } from '../yaml/origin.js';

// Times and durations are numbers of milliseconds.

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
const UNITS: Record<string, number> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };

export const DATE = '\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])';
export const CLOCK = '(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?';
export const OFFSET = '(?:Z|[-+](?:[01]\\d|2[0-3]):[0-5]\\d)';

/** Without an offset, a time would depend on the machine that reads it. */
export const Instant = Type.String({
  pattern: `^${DATE}T${CLOCK}${OFFSET}$`,
  patternHint: 'a time with its offset, such as 2027-01-09T21:00:00Z',
});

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

/** Reads text that fits `Instant`. JavaScript alone would take 30 February for a day in March. */
export function parseInstant(text: string, origin: Origin): number {
  const date = text.slice(0, 10);
  if (!new Date(date).toISOString().startsWith(date)) {
    fail('invalid-time', `There is no day ${date}. Correct it.`, locate(origin));
  }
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
