import { problemsOf } from '../problem/problem.js';
import { isRecord } from '../record/object.js';
import { readYaml, type YamlDocument } from './read.js';
import { readPlainScalar } from './scalars.js';
import type { SourceText } from './syntax.js';

// A fleet's specs are alike but for their values. A file's shape is its text with a hole for each one-word value.
// `readYaml` parses each shape once, and every file of that shape puts its own values in the holes.
const HOLE = '\ue000';
const WORD_VALUE = /(?<=: )(?:\w[-\w./]*|"[-\w./]*"|'[-\w./]*')(?=\n)/g;
// A tag could make a hole mean something else, and so could the hole's own character, plain or escaped.
const UNSUITABLE = /[!\\\ue000]/;
const LARGEST_SHAPE = 16_000;

type Filler = (words: readonly string[]) => unknown;
type Shape = { fill: Filler; document: number }[];

/** Gives what `readYaml` gives, several times faster where many files have one shape. */
export class ShapeReader {
  private readonly shapes = new Map<string, Shape | 'seen once' | 'unusable'>();

  read(source: SourceText): YamlDocument[] {
    if (source.text.length > LARGEST_SHAPE || UNSUITABLE.test(source.text)) return readYaml(source);
    const words: string[] = [];
    const text = source.text.replace(WORD_VALUE, (word) => {
      const quote = /^["']/.exec(word)?.[0] ?? '';
      return `${quote}${HOLE}${words.push(word) - 1}${quote}`;
    });
    let shape = this.shapes.get(text);
    if (shape === undefined || shape === 'seen once') {
      shape = shape ? (parseShape({ ...source, text }) ?? 'unusable') : 'seen once';
      this.shapes.set(text, shape);
    }
    if (typeof shape === 'string') return readYaml(source);
    return shape.map(({ fill, document }) => ({ value: fill(words), origin: { source, document, path: [] } }));
  }
}

// Whatever needs a position, or has a hole that is not a whole value, is left to the real text.
function parseShape(source: SourceText): Shape | undefined {
  try {
    const documents = readYaml(source);
    if (documents.some(({ value, duplicateKey }) => duplicateKey ?? !hasOnlyWholeHoles(value))) return undefined;
    return documents.map(({ value, origin }) => ({ fill: fillerOf(value), document: origin.document }));
  } catch (error) {
    problemsOf(error);
    return undefined;
  }
}

function hasOnlyWholeHoles(value: unknown): boolean {
  if (typeof value === 'string') return /^(?:\ue000\d+|[^\ue000]*)$/.test(value);
  if (Array.isArray(value)) return value.every(hasOnlyWholeHoles);
  return (
    !isRecord(value) ||
    Object.entries(value).every(
      ([key, field]) => !key.includes(HOLE) && key !== '__proto__' && hasOnlyWholeHoles(field),
    )
  );
}

function fillerOf(value: unknown): Filler {
  if (typeof value === 'string' && value.startsWith(HOLE)) {
    const index = Number(value.slice(HOLE.length));
    return (words) => readWord(words[index] ?? '');
  }
  if (Array.isArray(value)) {
    const items = value.map(fillerOf);
    return (words) => items.map((fill) => fill(words));
  }
  if (!isRecord(value)) return () => value;
  const fields = Object.entries(value).map(([key, field]) => ({ key, fill: fillerOf(field) }));
  return (words) => {
    const map: Record<string, unknown> = {};
    for (const { key, fill } of fields) map[key] = fill(words);
    return map;
  };
}

function readWord(word: string): unknown {
  return word.startsWith('"') || word.startsWith("'") ? word.slice(1, -1) : readPlainScalar(word);
}
