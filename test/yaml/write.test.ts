import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { writeYaml, writeYamlStream } from '../../src/yaml/write.js';
import { tempDir } from '../support/cleanup.js';
import { asJson, readWithKubectl } from '../support/judge.js';
import { run } from '../support/process.js';
import { NUMBER_PIECES, randomTexts, read, TRICKY_SCALARS } from './sample.js';

const WHITE_SPACE = [' ', ' ', '\n', '\n', '\t', '\r', '\x85', '\xa0', '\u2028', '\ufeff', 'a', '#', 'b'.repeat(50)];
const PUNCTUATION = [...'-?:,[]{}#&*!|>\'"%@`\\ \na\0\x1b\x7f😀', '---', '...', '<<'];

const asKeyAndValue = (texts: string[]) => texts.map((text) => ({ [text]: [text, { text }] }));

const CASES: [string, unknown[]][] = [
  ['tricky scalars', asKeyAndValue([...TRICKY_SCALARS, '', '<<', '.inf', '__proto__', 'k'.repeat(1100)])],
  ['random number-like text', asKeyAndValue(randomTexts(NUMBER_PIECES, 3000))],
  ['random white space', asKeyAndValue(randomTexts(WHITE_SPACE, 2000))],
  ['random punctuation', asKeyAndValue(randomTexts(PUNCTUATION, 2000))],
  ['numbers', [0, -1, 0.1, 1e-7, 1e20, 1e21, 1.5e300, 5e-324, 2 ** 53, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)]],
  ['random JSON', fc.sample(fc.jsonValue({ stringUnit: 'binary', maxDepth: 3 }), { seed: 1, numRuns: 500 })],
];

// Every Flux path goes through kustomize, which has a YAML reader of its own.
async function buildWithKustomize(text: string) {
  const folder = tempDir();
  writeFileSync(join(folder, 'objects.yaml'), text);
  writeFileSync(join(folder, 'kustomization.yaml'), 'resources: [objects.yaml]\n');
  return run('kustomize', ['build', folder]);
}

// Kustomize garbles these however they are written: control characters past ASCII, a key named << and a huge key.
const KUSTOMIZE_FAULTS = /[\x7f-\x9f\ufffe\uffff]|"<<":|k{1024}/;

function sampleOf(values: unknown[]) {
  return { apiVersion: 'test.example.com/v1', kind: 'Sample', metadata: { name: 'sample' }, values };
}

describe.each(CASES)('%s', (_, values) => {
  const object = sampleOf(values);
  const text = writeYaml(object);

  test('reach kubectl unchanged', async () => expect(await readWithKubectl(text)).toEqual(asJson([object])));

  test('read back unchanged', () => expect(asJson(read(text))).toEqual(asJson([object])));

  test('pass through kustomize unchanged', async () => {
    const fair = sampleOf(values.filter((value) => !KUSTOMIZE_FAULTS.test(JSON.stringify(asJson(value)))));
    expect(await readWithKubectl(await buildWithKustomize(writeYaml(fair)))).toEqual(asJson([fair]));
  });
});

test('text that looks like a separator does not split a stream', async () => {
  const objects = ['a\n---\nb\n', 'a\n\n\n', '---'].map((z) => ({ apiVersion: 'v1', kind: 'A', metadata: {}, z }));
  expect(await readWithKubectl(writeYamlStream(objects))).toEqual(objects);
});

test('equal values give equal text, with no aliases', () => {
  const shared = { b: 1, a: 2 };
  const expected = 'kind: A\none:\n  a: 2\n  b: 1\ntwo:\n  a: 2\n  b: 1\n';
  expect(writeYaml({ two: shared, one: shared, kind: 'A' })).toBe(expected);
  expect(writeYaml({ kind: 'A', one: { a: 2, b: 1 }, two: { a: 2, b: 1 } })).toBe(expected);
});
