import { Document, type Pair, visit } from 'yaml';
import { misreadStrings } from './scalars.js';

// go-yaml refuses these characters raw, or takes them for line breaks.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
// It also misjudges the indentation of a block scalar that starts with white space.
const NEEDS_DOUBLE_QUOTES = new RegExp(`^\\s|${UNPRINTABLE.source}`);
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name'];

function compareKeys(a: Pair, b: Pair): number {
  const [left, right] = [String(a.key), String(b.key)];
  return rank(left) - rank(right) || (left < right ? -1 : 1);
}

function rank(key: string): number {
  const index = LEADING_KEYS.indexOf(key);
  return index < 0 ? LEADING_KEYS.length : index;
}

/** Writes the escapes that JSON and double-quoted YAML share. */
export function escapeUnprintable(quoted: string): string {
  return quoted.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** One document that kubectl reads back unchanged. Equal values give equal text, whatever their key order. */
export function writeYaml(value: unknown): string {
  const document = new Document(value, {
    version: '1.1',
    compat: [misreadStrings],
    aliasDuplicateObjects: false,
    sortMapEntries: compareKeys,
    // The 1.1 schema would write a key named << as a merge.
    customTags: (tags) => tags.filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':merge')),
    merge: false,
  });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && NEEDS_DOUBLE_QUOTES.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return escapeUnprintable(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

export function writeYamlStream(values: readonly unknown[]): string {
  return values.map(writeYaml).join('---\n');
}
