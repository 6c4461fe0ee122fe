import { problemsOf } from '../../src/problem/problem.js';
import { asJson, readWithKubectl } from '../support/judge.js';
import { HEADER, NUMBER_PIECES, randomTexts, read, TRICKY_SCALARS } from './sample.js';

async function expectReadAsKubectl(text: string) {
  const expected = await readWithKubectl(text);
  expect(expected).not.toEqual([]);
  expect(asJson(read(text))).toEqual(expected);
}

/** Judges many fragments in one run of kubectl. A difference shows the fragment beside its value. */
function expectFragmentsReadAsKubectl(fragments: string[]) {
  return expectReadAsKubectl(
    fragments.map((text) => `${HEADER}text: ${JSON.stringify(text)}\n${text}\n`).join('---\n'),
  );
}

function isAccepted(fragment: string) {
  try {
    return read(`${fragment}\n`).length > 0;
  } catch (error) {
    return problemsOf(error).length === 0;
  }
}

describe('scalars', () => {
  const random = randomTexts(NUMBER_PIECES, 4000).filter((text) => text !== '-');

  test('as values', () => expectFragmentsReadAsKubectl([...TRICKY_SCALARS, ...random].map((text) => `v: ${text}`)));

  test('as keys', () => {
    const keys = [...TRICKY_SCALARS, ...random, '3.14159265358979', '0.00001', '1000000.0', '1e39'];
    return expectFragmentsReadAsKubectl(
      keys.filter((key) => !/^(~|null|Null|NULL)$/.test(key)).map((key) => `${key}: v`),
    );
  });

  test('in quotes stay text', () =>
    expectFragmentsReadAsKubectl(TRICKY_SCALARS.map((text) => `v: ['${text}', "${text}"]`)));
});

describe('white space', () => {
  test('in block scalars', () => {
    const bodies = randomTexts(['\n', '\n  ', '\n   ', '\n  a', '\n   b', '\n  \tc', '\n  #'], 300);
    const headers = ['|', '|-', '|+', '>', '>-', '>+', '|2', '>2+', '|1-'];
    const fragments = headers.flatMap((header) => bodies.map((body) => `v: ${header}\n  first${body}`));
    return expectFragmentsReadAsKubectl(fragments);
  });

  test('in quoted scalars, at any indentation', () => {
    const bodies = randomTexts([' ', '\t', '\n', '\n  ', 'a', '#', ': ', "''", '\\n', '\\\n', '\\ ', '\\u00e9'], 1000);
    const fragments = bodies.flatMap((body) => [`v: '${body}'`, `v: "${body}"`]);
    const accepted = fragments.filter(isAccepted);
    expect(accepted.length).toBeGreaterThan(fragments.length * 0.95);
    return expectFragmentsReadAsKubectl(accepted);
  });
});

test.each([
  ['anchors', 'a: &x {b: [1, &y on]}\nc: *x\nd: [*y, *y]'],
  ['an anchor defined again', 'a: &x 1\nb: &z [*x]\nc: &x 2\nd: [*x, *z]'],
  ['an alias as key', 'a: &x name\n*x : 1'],
  ['a merge under its overrides', 'a: &x {b: 1, c: 1}\nd:\n  <<: *x\n  b: 2'],
  ['a merge after the keys it overrides', 'a: &x {b: 1, c: 1}\nd:\n  b: 2\n  <<: *x'],
  ['a list of merges', 'a: &x {b: 1}\nc: &y {b: 2, d: 2}\ne: {<<: [*x, *y, {f: 3}]}'],
  ['nested merges', 'a: &x {b: 1}\nc: &y {<<: *x, d: 2}\ne: {<<: *y}'],
  ['a quoted merge key', 'a: {"<<": {b: 1}}\nc: <<'],
  ['scalar tags', 'a: [!!str 1, !!str on, !!int "1", !!float 1, !!bool "yes", !!null "", ! 1, !custom 1]'],
  ['other tags', 'a: [!!binary aGk=, !!timestamp 2001-12-14, !!map {b: 1}, !!seq [1], !!set {c}, !custom {d: 1}]'],
  ['duplicate keys', 'a: {b: 1}\na: {c: 2}'],
  ['keys that JavaScript treats specially', '__proto__: {a: 1}\nconstructor: 2\ntoString: 3'],
  ['empty values', 'a:\nb: {}\nc: []\nd: ""\ne: [null, {f: }]'],
  ['brackets that are not indented', 'a:\n  b: [\n  1,\n2, {\nc: d}\n]\n  e: 1'],
  ['a dash or colon before a comma or bracket', 'a: [apply, -f, -]\nb: [-, s3:, s3:]\nc: {d:1, "e":1}'],
  ['text over several lines', 'a: one\n  two\n\n  three # comment'],
  ['escapes', String.raw`a: "\0\a\b\e\_\N\L\P\x41\U0001F600"`],
])('%s', (_, fragment) => expectFragmentsReadAsKubectl([fragment]));

describe('files', () => {
  const object = { apiVersion: 'test.example.com/v1', kind: 'Sample', metadata: { name: 'a' }, v: ['on', 1.5, '😀'] };
  const json = JSON.stringify(object, null, '\t');

  test.each([
    ['CRLF', `${HEADER}a: |\n  b\n\n  c\nd: "e\n  f"\n`.replaceAll('\n', '\r\n')],
    ['CR', `${HEADER}a: |\n  b\n  c\n`.replaceAll('\n', '\r')],
    ['a byte order mark', `\ufeff${HEADER}`],
    ['no final line break', `${HEADER}a: |\n  b`],
    ['empty documents', `---\n---\n# comment\n--- # comment\n${HEADER}...\n---\nnull\n---\n${HEADER}---`],
    ['JSON with tabs', json],
    ['JSON with surrogate escapes', json.replace('😀', '\\ud83d\\ude00')],
    ['JSON objects in a row', `${json}\n${json}${JSON.stringify(object)}\n`],
    ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object, object] })],
    ['a typed list', 'apiVersion: test.example.com/v1\nkind: SampleList\nitems:\n- metadata: {name: a}\n'],
  ])('with %s', (_, text) => expectReadAsKubectl(text));
});

test.each([
  'a: .inf',
  'a: .nan',
  'a: *nowhere',
  'a: &x [*x]',
  'a: {<<: 1}',
  'a: !!int text',
  'a: !!bool 1',
  'a: !!binary "*"',
  '~: 1',
  '[a]: 1',
  'a: {{ .Values.a }}',
  'a:\n\tb: 1',
  'a: b: c',
  'a: "open',
  'a: [open',
  'a: @b',
])('refuses %j, as kubectl does', async (fragment) => {
  await expect(readWithKubectl(`${HEADER}${fragment}\n`)).rejects.toThrow(/error (?:parsing|converting)/);
  expect(() => read(`${HEADER}${fragment}\n`)).toThrow(/^sample\.yaml:[4-6]:\d+: /);
});
