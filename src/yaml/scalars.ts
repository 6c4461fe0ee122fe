import type { ScalarTag } from 'yaml';

// kubectl reads YAML with go-yaml v2, which is neither YAML 1.1 nor 1.2: it knows `on` and `0644`, but no dates
// and no base 60. It drops underscores from anything that starts like a number before it tries to parse it.
const INTEGER = /^([-+]?)(0[xX][0-9a-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9][0-9]*)$/;
const SIGNED_BINARY = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?$/;
const DOT_FLOAT = /^\.[0-9]+(?:_[0-9]+)*(?:[eE][-+]?[0-9]+(?:_[0-9]+)*)?$/;

const words = (value: unknown, spellings: string): [string, unknown][] =>
  spellings.split(' ').map((spelling) => [spelling, value]);

const WORDS = new Map<string, unknown>([
  ['', null],
  ...words(null, '~ null Null NULL'),
  ...words(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...words(false, 'n N no No NO false False FALSE off Off OFF'),
  ...words(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...words(-Infinity, '-.inf -.Inf -.INF'),
  ...words(NaN, '.nan .NaN .NAN'),
]);

function readInteger(digits: string): number | bigint | undefined {
  const [, sign, magnitude] = INTEGER.exec(digits.replace(SIGNED_BINARY, '$10b$2')) ?? [];
  if (magnitude === undefined) return undefined;
  const value = BigInt(magnitude.replace(/^0(?=[0-7])/, '0o')) * (sign === '-' ? -1n : 1n);
  if (value < -(2n ** 63n) || value >= 2n ** 64n) return undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function readFloat(digits: string): number | undefined {
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** The value that kubectl gives an unquoted scalar. Integers past 2^53 stay exact, as `bigint`. */
export function readPlainScalar(text: string): unknown {
  if (WORDS.has(text)) return WORDS.get(text);
  if (!/^[-+0-9]/.test(text) && !DOT_FLOAT.test(text)) return text;
  const digits = text.replaceAll('_', '');
  return readInteger(digits) ?? readFloat(digits) ?? text;
}

/** The name that kubectl gives an unquoted key that reads as a number. Go prints a float in single precision. */
export function numericKey(text: string, value: number): string {
  if (readInteger(text.replaceAll('_', '')) !== undefined) return String(value);
  const single = Math.fround(value);
  const sign = single < 0 || Object.is(single, -0) ? '-' : '';
  const size = Math.abs(single);
  if (size === Infinity) return `${sign}.inf`;
  const roundings = Array.from({ length: 9 }, (_, index) => Number(size.toPrecision(index + 1)));
  const shortest = roundings.find((rounded) => Math.fround(rounded) === size) ?? size;
  const isPlain = shortest === 0 || (shortest >= 1e-4 && shortest < 1e6);
  return sign + (isPlain ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&'));
}

/** Makes the writer quote each string that kubectl would read as something else. */
export const misreadStrings: ScalarTag = {
  tag: 'tag:kyma-gitops:misread',
  default: true,
  test: { test: (text: string) => text === '=' || text === '<<' || readPlainScalar(text) !== text } as RegExp,
  resolve: (text) => text,
};
