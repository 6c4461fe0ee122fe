import { FixedOffsetZone, IANAZone, type Zone } from 'luxon';
import { fail } from '../problem/problem.js';
import { CLOCK, DATE, OFFSET } from '../record/instant.js';
import { parseInstant, WEEKDAYS } from '../schema/time.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { instantOf, type TimeOfDay, type Window } from './calendar.js';
import type { WindowEntry } from './policy-document.js';

const TIME = new RegExp(`^(?:(${DATE})T)?(${CLOCK})(${OFFSET})?$`);

/** The zone that an entry names, or else the one that it inherits. */
export function zoneOf({ timeZone }: { timeZone?: string }, origin: Origin, inherited?: Zone): Zone | undefined {
  if (timeZone === undefined) return inherited;
  const zone = IANAZone.create(timeZone);
  // Abbreviations are refused, since some that look valid mislead: EST has no summer time, and BST is Bangladesh.
  if (zone.isValid && /\/|^UTC$/i.test(timeZone)) return zone;
  const message = `${JSON.stringify(timeZone)} is no time zone. Use a name such as Europe/Berlin, or UTC.`;
  return fail('invalid-policy', message, locate(origin, 'timeZone'));
}

export function readWindow(entry: WindowEntry, origin: Origin, inherited: Zone | undefined): Window {
  const namedZone = zoneOf(entry, origin, inherited);
  const refuse = (key: 'begin' | 'end', fault: string): never =>
    fail('invalid-policy', `${JSON.stringify(entry[key])} ${fault}`, locate(origin, key));

  const timeAt = (key: 'begin' | 'end'): TimeOfDay & { date?: string } => {
    const [, date, clock, offset] = TIME.exec(entry[key]) ?? [];
    if (offset && entry.timeZone) refuse(key, 'has an offset, and its window has a timeZone. Drop one of them.');
    const zone = offset ? FixedOffsetZone.parseSpecifier(`UTC${offset.replace('Z', '')}`) : namedZone;
    return {
      date,
      sinceMidnight: Date.parse(`1970-01-01T${clock}Z`),
      zone: zone ?? refuse(key, 'has no offset. Add one, such as Z or +01:00, or give the window a timeZone.'),
    };
  };
  const instantAt = (key: 'begin' | 'end'): number => {
    const { date, sinceMidnight, zone } = timeAt(key);
    if (!date) refuse(key, 'has no date. Add one, or list the days on which the window begins.');
    return instantOf(parseInstant(`${date}T00:00Z`, within(origin, key)) + sinceMidnight, zone);
  };

  if (!entry.days?.length) return { begin: instantAt('begin'), end: instantAt('end'), origin };
  const days = entry.days.map((day, index) => readDay(day, within(origin, 'days', index)));
  return { days, begin: timeAt('begin'), end: timeAt('end'), origin };
}

function readDay(text: string, origin: Origin): number {
  const day = WEEKDAYS.findIndex((name) => text.length >= 3 && name.toLowerCase().startsWith(text.toLowerCase()));
  if (day >= 0) return day;
  const message = `${JSON.stringify(text)} is no day. Use Mon, Tue, Wed, Thu, Fri, Sat or Sun.`;
  return fail('invalid-policy', message, locate(origin));
}
