import { locate } from '../../src/yaml/origin.js';
import { readYaml } from '../../src/yaml/read.js';
import { read } from './sample.js';

const nested = (depth: number, inner = '') => '['.repeat(depth) + inner + ']'.repeat(depth);

function aliasChain(length: number, wrap: (alias: string) => string) {
  return Array.from({ length }, (_, index) => `a${index}: &a${index} ${index ? wrap(`*a${index - 1}`) : 'x'}`).join(
    '\n',
  );
}

describe('limits', () => {
  test('deep nesting within the limit is read', () => expect(JSON.stringify(read(nested(190))[0])).toBe(nested(190)));

  test.each([
    ['brackets', nested(100_000)],
    ['lists', '- '.repeat(100_000)],
    ['keys', '? '.repeat(100_000)],
    ['indentation', Array.from({ length: 300 }, (_, depth) => `${' '.repeat(depth)}a:`).join('\n')],
  ])('nesting by %s is refused', (_, text) => expect(() => read(text)).toThrow('Nesting is deeper than 200 levels'));

  test.each([
    ['multiply', aliasChain(12, (alias) => `[${Array(10).fill(alias)}]`)],
    ['multiply a long text', `a: &a ${'x'.repeat(100_000)}\nb: [${Array(10_000).fill('*a')}]`],
    [
      'multiply over many documents',
      Array(20)
        .fill(aliasChain(6, (alias) => `[${Array(10).fill(alias)}]`))
        .join('\n---\n'),
    ],
    ['nest', aliasChain(5, (alias) => nested(100, alias))],
    ['merge themselves', 'a: &a {<<: *a}'],
  ])('aliases that %s are refused', (_, text) => expect(() => read(text)).toThrow('Aliases expand past'));
});

test.each([
  ['UTF-16', Buffer.from('\ufeffa: 1\n', 'utf16le'), /^sample.yaml:1:1: .*Save it as UTF-8/],
  ['UTF-16 with no byte order mark', Buffer.from('a: 1\n', 'utf16le'), /^sample.yaml:1:1: .*Save it as UTF-8/],
  ['a tab as indentation', 'a:\n\tb: 1\n', /^sample.yaml:2:1: .*Indent with spaces/],
  ['a merge conflict', 'a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> other\n', /Resolve the merge conflict/],
  ['an open quote', 'a: "open\nb: 1\nc: 2\nd: 3\n', /^sample.yaml:1:\d+: .*Missing closing/],
  ['an open bracket', 'a: [open\nb: 1\nc: 2\nd: 3\n', /^sample.yaml:2:1: .*end with a \]/],
  ['a Unicode line break', 'a: 1\n# comment\u2028b: 2\n', /^sample.yaml:2:10: .*write it as \\u2028/],
  ['a blank line after an escaped break', 'a: "b\\\n\n  c"\n', /^sample.yaml:1:4: YAML readers disagree/],
  ['a block of nothing but spaces', 'a: |2\n    \n', /^sample.yaml:1:4: YAML readers disagree/],
  ['a question mark that starts an item', 'a: [b, ?c]\n', /^sample.yaml:1:8: .*Quote it/],
  ['a detached colon that ends an item', 'a: [b :]\n', /^sample.yaml:1:5: .*Quote it/],
])('%s is refused with its position and a remedy', (_, input, message) => expect(() => read(input)).toThrow(message));

test('a duplicate key is reported, but an override of a merged key is none', () => {
  const text = 'a: &x {b: 1}\nc: {<<: *x, b: 2}\n---\na: 1\na: 2\n';
  expect(readYaml({ file: 'f', text }).map(({ duplicateKey }) => duplicateKey)).toEqual([
    undefined,
    { key: 'a', position: { file: 'f', line: 5, column: 1 } },
  ]);
});

test('positions hold in a later object of a JSON stream', () => {
  const [, { origin }] = readYaml({ file: 'f', text: '{"a": 1}\n{\n  "b": [1, 2]\n}\n' });
  expect(locate(origin, 'b', 1)).toEqual({ file: 'f', line: 3, column: 12 });
});
