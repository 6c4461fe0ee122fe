import { formatPosition, type Problem } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import { locate, type Origin } from '../yaml/origin.js';

/** Equal copies are harmless: dumps overlap. Two that differ leave no way to tell which is meant. */
export function conflictBetween<T extends { origin: Origin }>(first: T, second: T, what: string): Problem | undefined {
  if (contentOf(first) === contentOf(second)) return undefined;
  const message = `${what} is also defined, differently, at ${formatPosition(locate(first.origin))}. Keep one.`;
  return { code: 'duplicate-object', message, position: locate(second.origin) };
}

function contentOf(value: unknown): string {
  const withoutOrigins = JSON.stringify(value, (key, field: unknown) => {
    if (key === 'origin' && typeof field === 'object' && field !== null && 'source' in field) return undefined;
    if (typeof field === 'bigint') return field.toString();
    return field instanceof Map ? Object.fromEntries(field as Map<string, unknown>) : field;
  });
  return canonicalJson(JSON.parse(withoutOrigins));
}
