// A fleet's dump is one List of many megabytes, whose syntax tree would take gigabytes. So it is read piece by piece.
import { problemsOf } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import { textAt } from '../../record/fields.js';
import { describeObject } from '../../record/object.js';
import { flattenLists, readYaml, type YamlDocument } from '../../yaml/read.js';
import type { SourceText } from '../../yaml/syntax.js';

const LARGE = 2 ** 20;

// What an import never reads, as kubectl indents it in a List. It is most of a dump.
const block = (indent: number, keys: string): string => `^ {${indent}}(?:${keys}):.*\\n(?: {${indent}}[- ].*\\n|\\n)*`;
const UNREAD = new RegExp(
  [
    block(4, 'managedFields|ownerReferences|finalizers|conditions|lastOperation|synced|localizedImages|resource'),
    block(6, 'manifest|template|resource|kubectl.kubernetes.io/last-applied-configuration'),
  ].join('|'),
  'gm',
);
const HAS_UNREAD = /^ {2}kind: (?:Kyma|Manifest)$/m;

export function* documentsIn(source: SourceText, progress?: Progress): Generator<YamlDocument, void> {
  if (source.text.length < LARGE) return yield* flattenLists(readYaml(source));
  const json = parseJson(source.text);
  if (json === undefined) return yield* yamlPieces(source, progress);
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

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function* yamlPieces(source: SourceText, progress?: Progress): Generator<YamlDocument, void> {
  const { text } = source;
  // Each line that starts a document, an item of a top-level list, or a top-level key.
  const starts = /^(?:---(?=\s)|-(?=\s)|items: *$|[^\s#])/gm;
  let [start, state] = [0, 'document' as 'document' | 'list' | 'item'];
  let head = '';
  for (const { 0: mark, index } of text.matchAll(starts)) {
    if (state === 'item') {
      yield* readPiece(source, start, index, true);
      [start, state] = [index, mark === '-' ? 'item' : 'document'];
      progress?.(`Megabytes read of ${source.file}`, index >> 20, text.length >> 20);
    } else if (state === 'list' && mark === '-') {
      head = text.slice(start, index);
      [start, state] = [index, 'item'];
    } else state = mark.startsWith('items:') ? 'list' : 'document';
    if (mark !== '---') continue;
    // What follows a List's items is only the rest of its envelope.
    if (!head) yield* readPiece(source, start, index, false);
    [start, head] = [index, ''];
  }
  if (state === 'item' || !head) yield* readPiece(source, start, text.length, state === 'item');
}

function readPiece({ file, text }: SourceText, start: number, end: number, isItem: boolean): YamlDocument[] {
  const piece = text.slice(start, end);
  const inPlace = {
    file,
    get text(): string {
      return text.slice(0, start).replace(/[^\n]+/g, '') + piece;
    },
  };
  let documents: YamlDocument[];
  try {
    documents = readYaml({ file, text: isItem && HAS_UNREAD.test(piece) ? piece.replace(UNREAD, '') : piece });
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
