import { distance } from 'fastest-levenshtein';

const lettersOf = (text: string): string => [...text].sort().join('');

/** Edits between two names, whatever their case. Two swapped letters are the likeliest slip, and count as half of one. */
export function typoDistance(typed: string, name: string): number {
  const [a, b] = [typed.toLowerCase(), name.toLowerCase()];
  const edits = distance(a, b);
  return edits === 2 && lettersOf(a) === lettersOf(b) ? 0.5 : edits;
}

/** The candidate that `typed` is most likely a misspelling of. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 4)) + 1;
  for (const candidate of candidates) {
    const candidateDistance = typoDistance(typed, candidate);
    if (candidateDistance < bestDistance) [best, bestDistance] = [candidate, candidateDistance];
  }
  return best;
}

const MOST_LISTED = 12;

/** A sentence that helps with a name that is not among the candidates. */
export function suggest(typed: string, candidates: Iterable<string>): string {
  const names = [...candidates].sort();
  const match = nearest(typed, names);
  if (match !== undefined) return `Did you mean "${match}"?`;
  if (names.length === 0) return 'There are none.';
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '';
  return `Use one of: ${names.slice(0, MOST_LISTED).join(', ')}${more}.`;
}
