import { LAST_APPLIED } from '../../record/names.js';
// A fleet's dump is one List of many megabytes, whose syntax tree would take gigabytes. So it is read piece by piece.
import { problemsOf } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import { textAt } from '../../record/fields.js';
import { describeObject } from '../../record/object.js';
import { parseJson } from '../../yaml/json.js';
import { flattenLists, readYaml, type YamlDocument } from '../../yaml/read.js';
import { ShapeReader } from '../../yaml/shapes.js';
import type { SourceText } from '../../yaml/syntax.js';

const LARGE = 2 ** 20;
// An alias may refer to another piece.
const ALIAS = /[-:] \*[\w-]+$/m;

// What an import never reads, as kubectl indents it in a List. It is most of a dump.
const block = (indent: number, keys: string): string => `^ {${indent}}(?:${keys}):.*\\n(?: {${indent}}[- ].*\\n|\\n)*`;
const UNREAD = new RegExp(
  [
    block(4, 'managedFields|ownerReferences|finalizers|creationTimestamp'),
    block(4, 'conditions|lastOperation|synced|localizedImages|resource'),
    block(6, LAST_APPLIED),
    // Only where a mapping follows: labels stand at this depth too.
    block(6, '(?:manifest|template|resource)(?=:\\n {8}\\w+:\\s)'),
  ].join('|'),
  'gm',
);
const HAS_UNREAD = /^ {2}kind: (?:Kyma|Manifest)$/m;

export function* documentsIn(source: SourceText, progress?: Progress): Generator<YamlDocument, void> {
  if (source.text.length < LARGE) return yield* flattenLists(readYaml(source));
  const json = parseJson(source.text);
  if (json === undefined)
    return yield* ALIAS.test(source.text) ? flattenLists(readYaml(source)) : yamlPieces(source, progress);
  const whole = { value: json, origin: { source, document: 0, path: [] } };
  for (const { value } of flattenLists([whole])) yield standalone(value, source.file);
}

/** An object that has no file to point into. A message names it, and counts lines as `kubectl get -o json` would. */
export function standalone(value: unknown, file: string): YamlDocument {
  const [kind = 'object', name = ''] = [textAt(value, 'kind'), textAt(value, 'metadata', 'name')];
  const source = {
    file: name === 'default' ? file : `${file} (${describeObject({ kind, name })})`,
    get text(): string {
      return JSON.stringify(value, null, 4);
    },
  };
  return { value, origin: { source, document: 0, path: [] } };
}

function* yamlPieces(source: SourceText, progress?: Progress): Generator<YamlDocument, void> {
  const { text } = source;
  const shapes = new ShapeReader();
  const read = (start: number, end: number, isItem: boolean): YamlDocument[] =>
    readPiece(shapes, source, start, end, isItem);
  // kubectl does not indent a List's items, and most other tools do.
  const dash = /^items: *\n( *-)\s/m.exec(text)?.[1] ?? '-';
  // Each line that starts a document, an item of a top-level list, or a top-level key.
  const starts = new RegExp(`^(?:---(?=\\s)|(?:${dash}|-)(?=\\s)|items: *\\n(?: *(?:#.*)?\\n)*|[^\\s#])`, 'gm');
  let start = 0;
  /** Set while the piece that begins at `start` is an item. */
  let itemMark: string | undefined;
  // What stands around a List's items is only its envelope.
  let isEnvelope = false;
  let firstItemAt = -1;
  for (const { 0: mark, index } of text.matchAll(starts)) {
    if (itemMark) {
      if (mark !== itemMark && mark.startsWith(' ')) continue;
      yield* read(start, index, true);
      [start, itemMark] = [index, mark === itemMark ? mark : undefined];
      progress?.(`Megabytes read of ${source.file}`, index >> 20, text.length >> 20);
    } else if (index === firstItemAt && mark.trim() === '-') [start, itemMark, isEnvelope] = [index, mark, true];
    if (mark.startsWith('items:')) firstItemAt = index + mark.length;
    if (mark !== '---') continue;
    if (!isEnvelope) yield* read(start, index, false);
    [start, isEnvelope] = [index, false];
  }
  if (itemMark || !isEnvelope) yield* read(start, text.length, itemMark !== undefined);
}

function readPiece(
  shapes: ShapeReader,
  { file, text }: SourceText,
  start: number,
  end: number,
  isItem: boolean,
): YamlDocument[] {
  const piece = text.slice(start, end);
  const inPlace = {
    file,
    get text(): string {
      return text.slice(0, start).replace(/[^\n]+/g, '') + piece;
    },
  };
  let documents: YamlDocument[];
  try {
    documents = shapes.read({ file, text: isItem && HAS_UNREAD.test(piece) ? piece.replace(UNREAD, '') : piece });
  } catch (error) {
    // Once more, for the true line numbers.
    problemsOf(error);
    documents = readYaml(inPlace);
  }
  return flattenLists(
    documents.map(({ value, origin }) => ({
      value: isItem ? (value as unknown[])[0] : value,
      origin: { ...origin, source: inPlace, path: isItem ? [0] : [] },
    })),
  );
}
