import { isDeepStrictEqual } from 'node:util';
import { visit } from 'yaml';
import { fail, problemsOf } from '../problem/problem.js';
import { decodeText } from '../yaml/decode.js';
import { locate } from '../yaml/origin.js';
import { readYaml, type YamlDocument } from '../yaml/read.js';
import { ShapeReader } from '../yaml/shapes.js';
import { parseSyntax, type SourceText, type Syntax } from '../yaml/syntax.js';
import { type Edit, editedValue, editTree } from './edit.js';
import type { Splice } from './spans.js';
import { splicesFor } from './splices.js';

/** What files that are alike can share, so that few of a fleet's specs need a parse of their own. */
export class SharedWork {
  readonly reader = new ShapeReader();
  readonly splices = new Map<string, Splice[]>();
}

/**
 * A file's bytes with the edits made, and every other byte as it was.
 * Throws unless the result reads back as exactly these edits.
 */
export function editBytes(bytes: Buffer, edits: readonly [Edit, ...Edit[]], shared = new SharedWork()): Buffer {
  const [{ at }] = edits;
  const { source } = at;
  if (decodeText(source.file, bytes).text !== source.text) {
    fail('file-changed', 'This file changed while it was being edited. Run the command again.', locate(at));
  }
  const { children: documents } = editTree(edits);
  const attempt = (splices: Splice[], before: YamlDocument[]): Buffer | undefined => {
    const edited = Buffer.from(spliced(bytes.toString(), splices));
    const wanted = before.map(({ value, origin }) => editedValue(value, documents.get(origin.document)));
    return readsAs(shared.reader, decodeText(source.file, edited), wanted) ? edited : undefined;
  };

  const layout = layoutOf(source.text, edits);
  const known = shared.splices.get(layout);
  const reused = known && attempt(known, shared.reader.read(source));
  if (reused) return reused;

  const syntax = parseSyntax(source);
  const text = source.text.endsWith('\n') ? source.text : `${source.text}\n`;
  const splices = [...documents].flatMap(([index, tree]) => {
    const root = syntax.documents[Number(index)]?.contents;
    return root ? splicesFor(text, root, tree) : [];
  });
  shared.splices.set(layout, splices);
  return attempt(splices, readYaml(source, syntax)) ?? refuse(syntax, edits[0]);
}

/** Equal where the same edits fall at the same offsets: the texts differ at most in the letters of one-word values. */
function layoutOf(text: string, edits: readonly Edit[]): string {
  const masked = text.replace(/(?<=: )\w[-\w.]*$/gm, (word) => 'x'.repeat(word.length));
  return JSON.stringify(edits.map(({ at, ...edit }) => [at.document, at.path, edit])) + masked;
}

/** The splices count in the decoded text. The raw one may have a byte order mark, other line ends, or no last one. */
function spliced(raw: string, splices: Splice[]): string {
  const lineBreak = /\r\n?|\n/.exec(raw)?.[0] ?? '\n';
  const isOpenEnded = !/[\r\n]/.test(raw.slice(-1));
  const whole = isOpenEnded ? raw + lineBreak : raw;
  let [offset, rawOffset] = [0, whole.startsWith('\ufeff') ? 1 : 0];
  const advanceTo = (target: number): number => {
    for (; offset < target; offset++) rawOffset += whole.startsWith('\r\n', rawOffset) ? 2 : 1;
    return rawOffset;
  };
  let [result, copied] = ['', 0];
  for (const { start, end, text } of splices.sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += whole.slice(copied, advanceTo(start)) + text.replaceAll('\n', lineBreak);
    copied = advanceTo(end);
  }
  result += whole.slice(copied);
  return isOpenEnded ? result.replace(/(?:\r\n?|\n)$/, '') : result;
}

function readsAs(reader: ShapeReader, source: SourceText, wanted: unknown[]): boolean {
  try {
    const values = reader.read(source).map(({ value }) => value);
    return isDeepStrictEqual(values, wanted);
  } catch (error) {
    problemsOf(error);
    return false;
  }
}

function refuse({ documents, positionAt }: Syntax, { at }: Edit): never {
  const aliases: { name: string; line: number }[] = [];
  for (const document of documents.slice(at.document)) {
    visit(document, {
      Alias: (_, { source, range }) => void aliases.push({ name: source, line: positionAt(range?.[0] ?? 0).line }),
    });
  }
  if (aliases.length === 0) {
    fail('unsafe-edit', 'This cannot be edited without changing more than is meant. Edit it by hand.', locate(at));
  }
  const listed = aliases.slice(0, 5).map(({ name, line }) => `*${name} on line ${line}`);
  const remedy = 'Write the shared part out, or edit it by hand.';
  return fail(
    'ambiguous-edit',
    `This file shares values through anchors (${listed.join(', ')}), so the edit would change too much or too little. ${remedy}`,
    locate(at),
  );
}
