// Rare forms to which kubectl and the yaml library give different values. They are refused, never guessed at.
import { isPair, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { fail, type Position } from '../problem/problem.js';
import { escapeUnprintable } from './write.js';

const BLANK_LINE_AFTER_ESCAPED_BREAK = /(?<!\\)\\(?:\\\\)*\n[ \t]*\n/;
const INDENTATION_INDICATOR = /^[|>][-+]?[1-9]/;

/** To kubectl these characters end a line; to editors and reviewers they do not. */
export function refuseUnicodeLineBreaks(text: string, positionAt: (offset: number) => Position): void {
  const found = /[\x85\u2028\u2029]/.exec(text);
  if (!found) return;
  const remedy = `Remove it, or write it as ${escapeUnprintable(found[0])} in double quotes.`;
  fail('yaml-ambiguous', `There is an invisible Unicode line break here. ${remedy}`, positionAt(found.index));
}

export function hasAmbiguousWhiteSpace({ type, source, range }: Scalar.Parsed, text: string): boolean {
  const written = text.slice(range[0], range[1]);
  if (type === 'QUOTE_DOUBLE') return BLANK_LINE_AFTER_ESCAPED_BREAK.test(written);
  return INDENTATION_INDICATOR.test(written) && /^\n*$/.test(source) && written.includes('\n ');
}

/** In brackets, kubectl takes `?a` for a key, and `a :,` for text. */
export function findAmbiguousItem(flow: YAMLMap.Parsed | YAMLSeq.Parsed, text: string): ParsedNode | undefined {
  return flow.items
    .map((item) => (isPair(item) ? item.key : item))
    .find(
      (node) =>
        isScalar(node) &&
        node.type === 'PLAIN' &&
        (node.source.startsWith('?') || /^\s+:[,\]}]/.test(text.slice(node.range[1]))),
    );
}
