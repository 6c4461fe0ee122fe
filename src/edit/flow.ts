// Splices for collections that are written in brackets, as all of JSON is.
import {
  type Collection,
  deletion,
  endOf,
  indentBefore,
  insertion,
  type ItemChanges,
  lineStart,
  skip,
  skipComments,
  skipSpaces,
  type Splice,
} from './spans.js';
import { flowItems, jsonItems, type Style } from './style.js';

interface Item {
  start: number;
  end: number;
  comma?: number;
  /** Set where the item has its lines to itself. */
  lines?: { indent: string; end: number };
}

export function flowSplices(text: string, node: Collection, { removed, added }: ItemChanges, style: Style): Splice[] {
  const items = itemsOf(text, node);
  const [first, last] = [items[0], items.at(-1)];
  const written = (like: Item | undefined): string => {
    const indent = like?.lines?.indent;
    const isSpread = style.isJson && like && (node.items.some((item) => 'key' in item) || spansLines(text, like));
    const write = (item: object): string =>
      indent !== undefined && isSpread ? jsonItems(item, indent, style) : flowItems(item, style);
    return added.map(write).join(indent === undefined ? ', ' : `,\n${indent}`);
  };
  if (!first || !last) return [insertion(node.range[0] + 1, written(undefined))];

  const gone = items.filter((_, index) => removed.has(index));
  const kept = items.findLast((_, index) => !removed.has(index));
  if (!kept) {
    const [start, end] = [node.range[0] + 1, node.range[1] - 1];
    if (added.length === 0 && !text.slice(start, end).includes('#')) return [deletion(start, end)];
    const rest = added.length === 0 ? gone : gone.slice(0, -1);
    const replacement = added.length === 0 ? [] : [{ start: last.start, end: last.end, text: written(last) }];
    return [...rest.flatMap((item) => removal(text, item)), ...replacement];
  }

  const splices = gone.flatMap((item) => removal(text, item));
  // A trailing comma stays, and none is added: JSON allows none.
  const trailing = last.comma === undefined ? '' : ',';
  if (added.length > 0 && kept.lines) {
    if (kept.comma === undefined) splices.push(insertion(kept.end, ','));
    return [...splices, insertion(kept.lines.end, `${kept.lines.indent}${written(kept)}${trailing}\n`)];
  }
  if (added.length > 0) splices.push(insertion(kept.end, `, ${written(kept)}`));
  if (kept.comma !== undefined && !trailing) splices.push(deletion(kept.comma, afterComma(text, kept.comma)));
  return splices;
}

function itemsOf(text: string, node: Collection): Item[] {
  let offset = node.range[0] + 1;
  return node.items.map((item) => {
    const [start, end] = [skipComments(text, offset), endOf(item)];
    const next = skipComments(text, end);
    offset = next + 1;
    const indent = indentBefore(text, start);
    const endOfLine = skip(/[ \t]*(?:,[ \t]*)?(?:#.*)?\n/y, text, end);
    const comma = text[next] === ',' ? next : undefined;
    const isAlone = indent !== undefined && endOfLine > end && (comma ?? end) < endOfLine;
    return { start, end, comma, lines: isAlone ? { indent, end: endOfLine } : undefined };
  });
}

function removal(text: string, { start, end, comma, lines }: Item): Splice[] {
  if (lines) return [deletion(lineStart(text, start), lines.end)];
  return [deletion(start, end), ...(comma === undefined ? [] : [deletion(comma, afterComma(text, comma))])];
}

// A comment needs the space before it.
function afterComma(text: string, comma: number): number {
  const next = skipSpaces(text, comma + 1);
  return text[next] === '#' ? comma + 1 : next;
}

function spansLines(text: string, { start, end }: Item): boolean {
  return text.slice(start, end).includes('\n');
}
