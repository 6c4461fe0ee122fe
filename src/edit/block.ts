// Splices for collections that are written with indentation.
import { isCollection, isSeq } from 'yaml';
import {
  afterKey,
  type Collection,
  columnOf,
  deletion,
  endOf,
  type Field,
  indentBefore,
  insertion,
  type ItemChanges,
  lineEnd,
  lineStart,
  skipComments,
  skipSpaces,
  type Splice,
} from './spans.js';
import { blockLines, flowText, linesUnderKey, type Style } from './style.js';

/** An item goes with its own lines. The comments between items stay. `field` is the one that holds the collection. */
export function blockSplices(
  text: string,
  node: Collection,
  field: Field | undefined,
  { removed, added }: ItemChanges,
  style: Style,
): Splice[] {
  const ends = node.items.map((item) => lineEnd(text, endOf(item)));
  const startOf = (index: number): number => skipComments(text, ends[index - 1] ?? node.range[0]);
  const indent = ' '.repeat(columnOf(text, startOf(0)));

  const splices = ends.flatMap((end, index) => {
    if (!removed.has(index)) return [];
    const start = startOf(index);
    if (indentBefore(text, start) !== undefined) return [deletion(lineStart(text, start), end)];
    // It shares its line with a dash, which passes to the next item.
    const follows = index + 1 < ends.length && !removed.has(index + 1) && skipSpaces(text, end) === startOf(index + 1);
    return [deletion(start, follows ? startOf(index + 1) : end - 1)];
  });

  const last = node.items.at(-1);
  const isListOfFlow = isCollection(last) && last.flow;
  const lines = added.map((item) =>
    isListOfFlow ? `${indent}- ${flowText((item as unknown[])[0], style)}\n` : blockLines(item, indent, style),
  );
  if (added.length === 0 && removed.size === ends.length) {
    // Left with nothing, it would read as null.
    const empty = isSeq(node) ? '[]' : '{}';
    if (field) return [insertion(afterKey(text, field), ` ${empty}`), ...splices];
    lines.push(`${indent}${empty}\n`);
  }
  return [...splices, insertion(ends.at(-1) ?? 0, lines.join(''))];
}

/** Gives a field lines of its own in place of its value. A comment on the key's line stays there. */
export function blockValueSplices(text: string, field: Field, value: object, style: Style): Splice[] {
  const [start, end] = [afterKey(text, field), endOf(field)];
  const lines = linesUnderKey(value, ' '.repeat(columnOf(text, field.key.range[0])), style);
  const written = text.slice(start, end).trimEnd();
  return [deletion(start, start + written.length), insertion(lineEnd(text, start + written.length), lines)];
}
