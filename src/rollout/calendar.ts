import type { Zone } from 'luxon';
import { DAY, MINUTE } from '../schema/time.js';
import type { Origin } from '../yaml/origin.js';

// A clock change can cancel one week's window, so look at two.
const DAYS_AHEAD = 15;

export interface Span {
  begin: number;
  end: number;
  origin: Origin;
}

export interface TimeOfDay {
  sinceMidnight: number;
  zone: Zone;
}

export interface WeeklyWindow {
  /** The days on which it begins. Sunday is 0. */
  days: number[];
  begin: TimeOfDay;
  end: TimeOfDay;
  origin: Origin;
}

export type Window = Span | WeeklyWindow;

/**
 * When a zone's clocks show `wallTime`, which is given as if it were UTC. As in iCalendar, a time that a clock change
 * repeats is its first occurrence, and one that it skips is read with the offset from before the change.
 */
export function instantOf(wallTime: number, zone: Zone): number {
  const [before = 0, after = 0] = [-DAY, DAY].map((shift) => wallTime - zone.offset(wallTime + shift) * MINUTE);
  return [before, after].find((time) => time + zone.offset(time) * MINUTE === wallTime) ?? before;
}

/** The coming times in which any of the windows is open, in order. Windows that touch count as one. */
export function openSpans(windows: readonly Window[], from: number): Span[] {
  const spans = windows
    .flatMap((window) => ('days' in window ? occurrences(window, from) : [window]))
    .filter(({ begin, end }) => end > begin && end > from)
    .sort((a, b) => a.begin - b.begin);
  const joined: Span[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (last && span.begin <= last.end) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}

function occurrences({ days, begin, end, origin }: WeeklyWindow, from: number): Span[] {
  // Judged at one instant: a window that a clock change squeezes to nothing must not run on into the next day.
  const inUtc = ({ sinceMidnight, zone }: TimeOfDay): number => sinceMidnight - zone.offset(from) * MINUTE;
  const daysToEnd = Math.floor((inUtc(begin) - inUtc(end)) / DAY) + 1;
  const today = Math.floor((from + begin.zone.offset(from) * MINUTE) / DAY);
  // Yesterday's window may still be open.
  return Array.from({ length: DAYS_AHEAD + 1 }, (_, index) => (today - 1 + index) * DAY)
    .filter((midnight) => days.includes(new Date(midnight).getUTCDay()))
    .map((midnight) => ({
      begin: instantOf(midnight + begin.sinceMidnight, begin.zone),
      end: instantOf(midnight + daysToEnd * DAY + end.sinceMidnight, end.zone),
      origin,
    }));
}
