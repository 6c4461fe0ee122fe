import fc from 'fast-check';
import { readYaml } from '../../src/yaml/read.js';
import { ShapeReader } from '../../src/yaml/shapes.js';

const WORDS = ['a', 'on', 'no', 'null', '0644', '1.10', '1e3', 'x-y.z/w', '9223372036854775807', '"on"', "''", '"1"'];
const LINES = [
  ...['a: @', 'b: @', 'c:', '- d: @', '- @', 'e: @ # f: @', '# g: @', '---', '', 'more', '? h', ': @', '__proto__: @'],
  ...['i: |', 'j: >-', 'k: "l: @', '"', "m: 'n: @", "'", 'o: {p: @', '}', 'q: [r: @', ']', ','],
  ...['s: &x', 't: *x', '<<: *x', 'u: &y @', '*y : @', 'v: !!str @', 'w: "\\ue0000"', '@: @'],
];

const outcome = (read) => {
  try {
    return read().map(({ value, origin, duplicateKey }) => ({ value, origin, duplicateKey }));
  } catch (error) {
    return error.message;
  }
};

test('files of one shape read exactly as each does alone', () => {
  const line = fc.tuple(
    fc.constantFrom('', '', '  ', '    '),
    fc.oneof(fc.constantFrom(...LINES.slice(0, 4)), fc.constantFrom(...LINES)),
  );
  const words = fc.array(fc.constantFrom(...WORDS), { minLength: 16, maxLength: 16 });
  let readable = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 6 }), words, (lines, chosen) => {
      const reader = new ShapeReader();
      const pattern = lines.map((parts) => `${parts.join('')}\n`).join('');
      for (const offset of [0, 0, 1, 2]) {
        let next = offset;
        const source = { file: `${offset}.yaml`, text: pattern.replaceAll('@', () => chosen[next++]) };
        const expected = outcome(() => readYaml(source));
        if (Array.isArray(expected)) readable++;
        expect(outcome(() => reader.read(source))).toEqual(expected);
      }
    }),
    { seed: 5, numRuns: 4000 },
  );
  expect(readable).toBeGreaterThan(2000);
});
