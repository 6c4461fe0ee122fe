import { stringify } from 'safe-stable-stringify';
import { run } from './process.js';

// Strings come first, so that digits inside them are left alone.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, but 64-bit integers that a double would round become `{ int64: digits }`. */
function parseExactly(json: string) {
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => {
      const isExact = /^-?\d{16,19}$/.test(token) && BigInt.asIntN(64, BigInt(token)) === BigInt(token);
      return isExact ? `{"int64":"${token}"}` : token;
    }),
  );
}

/** The Kubernetes objects that kubectl finds in a text. No server is involved. */
export async function readWithKubectl(input: string | Uint8Array) {
  const args = [
    'patch',
    '--local',
    '--filename=-',
    '--type=merge',
    '--patch={}',
    '--output=json',
    '--show-managed-fields',
  ];
  const objects = await run('kubectl', args, { input });
  return parseExactly(`[${objects.replaceAll('\n}\n{', '},{')}]`);
}

/** A value of ours in the form that `readWithKubectl` gives. */
export function asJson(value: unknown) {
  return parseExactly(stringify(value));
}
