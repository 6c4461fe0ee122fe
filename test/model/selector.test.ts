import fc from 'fast-check';
import { parseSelector } from '../../src/model/selector-text.js';
import { ProblemError } from '../../src/problem/problem.js';
import { matchesSelector } from '../../src/record/selector.js';

const LABELS = { tier: 'prod', 'example.com/region': 'eu', blank: '' };

test.each([
  ['tier=prod', true],
  ['tier == prod, example.com/region in (us, eu)', true],
  ['tier!=prod', false],
  ['missing!=x', true],
  ['missing notin (x)', true],
  ['tier notin (dev,prod)', false],
  ['blank=', true],
  ['missing=', false],
  ['tier,!canary', true],
  ['constructor', false],
])('%s gives %s', (text, expected) => {
  expect(matchesSelector(parseSelector(text), LABELS)).toBe(expected);
});

test.each(['', ' ', 'a=b,', 'a=b=c', 'a in b', 'a in (b', '=b', 'a=b c', 'a>1'])('%j is refused', (text) => {
  expect(() => parseSelector(text)).toThrow('is no label selector');
});

test('any text is refused clearly, or selects by at least one requirement', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '=', '!', ',', '(', ')', 'in', 'notin', '/', '\n') });
  fc.assert(
    fc.property(text, (selector) => {
      try {
        return parseSelector(selector).matchExpressions.length > 0;
      } catch (error) {
        return error instanceof ProblemError;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
