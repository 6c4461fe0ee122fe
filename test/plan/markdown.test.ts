import fc from 'fast-check';
import { planMarkdown } from '../../src/plan/index.js';
import { inline } from '../../src/plan/markdown.js';

const group = (index, text, size) => ({
  module: `module-${index}`,
  action: 'uninstall',
  from: '1.0.0',
  clusters: Array.from({ length: size }, (_, cluster) => `cluster-${cluster}`),
  held: [{ hold: 'removal', message: text, clusters: ['a'] }],
  pinned: [],
  highlights: [{ topic: 'image', text }],
  objects: Array.from({ length: size }, () => ({
    object: `ConfigMap ${text}`,
    change: 'change',
    fields: [{ path: text, after: text }],
  })),
});

const planOf = (groups, errors = []) => ({
  now: '2027-01-05T10:00:00Z',
  clusters: { total: 1, changed: 1, failed: 0 },
  groups,
  clusterChanges: [],
  errors: errors.map((message) => ({ code: 'x', message })),
  warnings: [],
});

const withoutCode = (markdown) =>
  markdown.replace(/^(`{3,})diff\n[^]*?\n\1$/gm, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

const pieces = [
  '`',
  '```',
  '\n',
  ' ',
  '@team',
  '#12',
  '<b>',
  '</details>',
  '[a](b)',
  '*',
  '_',
  '\\',
  '|',
  'é😀',
  'word',
  'www.a.io',
  ':x:',
];
const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(''));

test("users' text stays text", () => {
  const property = fc.property(hostile, (text) => {
    expect(withoutCode(inline(text))).not.toMatch(/[`@#<>[\]*_\\|\n]|www\.|:x:/);
    const outside = withoutCode(planMarkdown(planOf([group(0, text, 1)], [text])));
    expect(outside).not.toMatch(/@team|#12|<b>|`/);
    expect(outside.match(/<\/details>/g)).toHaveLength(1);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test.each([
  [1, 5000],
  [30, 300],
  [3000, 1],
])('%i groups of %i fit a comment, which says that it was cut', (groups, size) => {
  const text = 'é😀 <long>'.repeat(9);
  const markdown = planMarkdown(
    planOf(
      Array.from({ length: groups }, (_, index) => group(index, text, size)),
      Array(500).fill(text),
    ),
  );
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
  expect(markdown).toContain('### Errors');
  expect(markdown).toContain(`### UNINSTALL module-${Math.min(groups, 500) - 1} `);
  expect(markdown.match(/<details>/g)?.length).toBe(markdown.match(/^<\/details>$/gm)?.length);
  expect(markdown).toMatch(/does not fit a comment.*\n$/);
});
