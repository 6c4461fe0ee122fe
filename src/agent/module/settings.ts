import { isRecord, valueAt } from '../../record/object.js';

/** The path of the first value of a JSON merge patch that the object lacks. */
export function firstDifference(patch: unknown, live: unknown, path: readonly string[] = []): string | undefined {
  const within = (entries: [string, unknown][]): string | undefined =>
    entries.map(([key, value]) => firstDifference(value, valueAt(live, key), [...path, key])).find(Boolean);
  // Fields that the API server adds to a list's items are defaults, and no difference.
  if (Array.isArray(patch))
    return Array.isArray(live) && live.length === patch.length ? within(Object.entries(patch)) : path.join('.');
  if (isRecord(patch)) return isRecord(live) ? within(Object.entries(patch)) : path.join('.');
  return (patch ?? undefined) === (live ?? undefined) ? undefined : path.join('.');
}
