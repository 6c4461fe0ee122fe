import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import type { Position } from '../problem/problem.js';
import { parseSyntax, type SourceText, type Syntax } from './syntax.js';

export type Path = readonly (string | number)[];

/** Where a value was written. Lines and columns cost a second parse, so they are worked out only when needed. */
export interface Origin {
  source: SourceText;
  document: number;
  path: Path;
}

// A fleet keeps many of these, and unlike a spread, `concat` leaves no spare room in an array.
export function within({ source, document, path }: Origin, ...steps: Path): Origin {
  return { source, document, path: path.concat(steps) };
}

// Only the latest few: syntax trees are many times the size of their text.
const RECENT_FILES = 32;
const recent = new Map<SourceText, Syntax>();

function syntaxOf(source: SourceText): Syntax {
  const syntax = recent.get(source) ?? parseSyntax(source);
  recent.delete(source);
  recent.set(source, syntax);
  if (recent.size > RECENT_FILES) recent.delete(recent.keys().next().value as SourceText);
  return syntax;
}

/** The position of the key or item at a path, or of its nearest ancestor that is written out. */
export function locate(origin: Origin, ...path: Path): Position {
  const { documents, positionAt } = syntaxOf(origin.source);
  let node: ParsedNode | null | undefined = documents[origin.document]?.contents;
  let offset = node?.range[0] ?? 0;
  for (const step of [...origin.path, ...path]) {
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      const pair: { key: ParsedNode; value: ParsedNode | null } | undefined = node.items.findLast(
        ({ key }) => isScalar(key) && key.source === String(step),
      );
      offset = pair?.key.range[0] ?? offset;
      node = pair?.value;
    } else if (isSeq<ParsedNode>(node)) {
      node = node.items[Number(step)];
      offset = node?.range[0] ?? offset;
    }
  }
  return positionAt(offset);
}
