import { Document, type Pair, type Scalar, type ScalarTag, type Tags } from 'yaml';
import { misreadStrings } from './scalars.js';

// go-yaml refuses these characters raw, or takes them for line breaks.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
// It also misjudges the indentation of a block scalar that starts with white space.
const NEEDS_DOUBLE_QUOTES = new RegExp(`^\\s|${UNPRINTABLE.source}`);
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name'];

function compareKeys(a: Pair, b: Pair): number {
  const [left, right] = [(a.key as Scalar<string>).value, (b.key as Scalar<string>).value];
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

// The 1.1 schema would write a key named << as a merge.
function customTags(tags: Tags): Tags {
  return tags.flatMap((tag): Tags => {
    if (typeof tag === 'string') return [tag];
    if (tag.tag.endsWith(':merge')) return [];
    return [tag.tag.endsWith(':str') ? quotingWhereNeeded(tag as ScalarTag) : tag];
  });
}

function quotingWhereNeeded(tag: ScalarTag): ScalarTag {
  const stringify: ScalarTag['stringify'] = (node, ...rest) => {
    if (NEEDS_DOUBLE_QUOTES.test(node.value as string)) node.type = 'QUOTE_DOUBLE';
    return tag.stringify?.(node, ...rest) ?? '';
  };
  return { ...tag, stringify };
}

const { schema } = new Document(null, {
  version: '1.1',
  compat: [misreadStrings],
  sortMapEntries: compareKeys,
  customTags,
  merge: false,
});

/** One document that kubectl reads back unchanged. Equal values give equal text, whatever their key order. */
export function writeYaml(value: unknown): string {
  const document = new Document(value, { version: '1.1', schema, aliasDuplicateObjects: false });
  return escapeUnprintable(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, directives: false }));
}

export function writeYamlStream(values: readonly unknown[]): string {
  return values.map(writeYaml).join('---\n');
}

/** The documents' texts, in a stream that `writeYamlStream` or kustomize wrote. */
export function splitYamlStream(text: string): string[] {
  return text.split(/(?<=\n)---\n/).filter(Boolean);
}
