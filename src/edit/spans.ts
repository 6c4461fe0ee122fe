// Places in a file's text, which has Unix line ends and ends with one.
import { isCollection, isPair, type Pair, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
export type Field = Pair<ParsedNode, ParsedNode | null>;

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** What becomes of one list's items, or one mapping's fields. */
export interface ItemChanges {
  removed: ReadonlySet<number>;
  /** Each a list of one item, or a mapping of one field. */
  added: object[];
}

export const insertion = (start: number, text: string): Splice => ({ start, end: start, text });
export const deletion = (start: number, end: number): Splice => ({ start, end, text: '' });

/** Where a pattern that is tried at this offset ends. */
export function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

export const skipSpaces = (text: string, offset: number): number => skip(/[ \t]*/y, text, offset);
export const skipComments = (text: string, offset: number): number => skip(/\s*(?:#.*\s*)*/y, text, offset);

/** After the colon, and any anchor or tag that follows it. */
export function afterKey(text: string, { key }: Field): number {
  return skip(/\s*:(?:[ \t]+[&!][^\s,\]}]*)*/y, text, key.range[1]);
}

/** Where an item's last value ends. The parser's own range would take in the comments below it. */
export function endOf(item: ParsedNode | Field): number {
  if (isPair(item)) return endOf(item.value ?? item.key);
  const last = isCollection(item) && !item.flow && item.items.at(-1);
  return last ? endOf(last) : item.range[1];
}

/** The start of the next line. A block scalar already ends there. */
export function lineEnd(text: string, offset: number): number {
  return text[offset - 1] === '\n' ? offset : text.indexOf('\n', offset) + 1;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** The white space before an offset, if nothing else precedes it on its line. */
export function indentBefore(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, offset) : undefined;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}
