import fc from 'fast-check';
import { decodeText } from '../../src/yaml/decode.js';
import { flattenLists, readYaml } from '../../src/yaml/read.js';

export const HEADER = 'apiVersion: test.example.com/v1\nkind: Sample\nmetadata: {name: sample}\n';

export function read(input: string | Uint8Array) {
  return flattenLists(readYaml(decodeText('sample.yaml', Buffer.from(input)))).map(({ value }) => value);
}

/** Distinct random texts made of the given pieces, the same on every run. */
export function randomTexts(pieces: string[], count: number): string[] {
  const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 7 });
  return [...new Set(fc.sample(text, { seed: 1, numRuns: count, unbiased: true }))];
}

export const NUMBER_PIECES = [...'00112789+-._eExXoObBf'];

/** Scalars on which YAML 1.1, YAML 1.2 and kubectl do not all agree, and their near misses. */
export const TRICKY_SCALARS = `
  y Y yes Yes YES yEs n N no No NO on On ON oN off Off OFF true True TRUE tRUE false ~ null Null NULL nULL =
  0 -0 +0 00 0644 0o644 0O644 089 0x1F 0X1f -0x1f 0xG 0b101 0B101 -0b101 0b-101 1_000 _1 1_ 0_8 1,000
  1.0 1.10 1. .5 -.5 +.5 ._5 .5_0 1e3 1E+3 1e-7 e3 1e 1e21 1e999 1234e56 0x1p3 1.2.3 v1.0 Infinity NaN .Nan
  12:30 190:20:30.15 2001-12-14 2001-1-2 2001-12-14T21:59:43Z 2001-12-14t21:59:43.10-05:00
  9007199254740991 9007199254740993 -9007199254740993 9223372036854775807 -9223372036854775808
  -9223372036854775809 18446744073709551616 123456789012345678901234567890 0x7fffffffffffffff
  100m 1Gi 50% -foo a#b a:b http://host:80/a?b#c`
  .trim()
  .split(/\s+/);
