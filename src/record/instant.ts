export const DATE = '\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])';
export const CLOCK = '(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?';
export const OFFSET = '(?:Z|[-+](?:[01]\\d|2[0-3]):[0-5]\\d)';

/** Without an offset, a time would depend on the machine that reads it. */
export const INSTANT = `^${DATE}T${CLOCK}${OFFSET}$`;
export const INSTANT_HINT = 'a time with its offset, such as 2027-01-09T21:00:00Z';

/** Takes text that fits `INSTANT`. JavaScript alone would take 30 February for a day in March. */
export function isOnRealDay(instant: string): boolean {
  const date = instant.slice(0, 10);
  return new Date(date).toISOString().startsWith(date);
}
