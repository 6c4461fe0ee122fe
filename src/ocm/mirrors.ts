import { isUnder, moveImage, parseImage, qualifyPrefix, repositoryOf } from './image-reference.js';

export interface Mirror {
  from: string;
  to: string;
}

/** The longest `from` wins, and of equal ones the first. The tag and digest stay. */
export function mirrorImage(image: string, mirrors: readonly Mirror[]): string {
  const reference = parseImage(image);
  if (!reference) return image;
  const name = repositoryOf(reference);
  const [best] = mirrors
    .map(({ from, to }) => ({ from: qualifyPrefix(from), to: qualifyPrefix(to) }))
    .filter(({ from }) => isUnder(name, from))
    .sort((a, b) => b.from.length - a.from.length);
  // A mirror may lie inside what it mirrors.
  if (!best || (isUnder(best.to, best.from) && isUnder(name, best.to))) return image;
  return moveImage(reference, best.to + name.slice(best.from.length));
}
