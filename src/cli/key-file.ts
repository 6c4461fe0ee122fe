import { readFileSync } from 'node:fs';
import { fail } from '../problem/problem.js';
import { decodeText } from '../yaml/decode.js';
import type { SourceText } from '../yaml/syntax.js';

/** A file that an option names. It may be a pipe, so that a key need not touch the disk. */
export function readKeyFile(file: string): SourceText {
  if (file.includes('-----BEGIN')) fail('not-found', "Give the name of the key's file, not its content.");
  let content: Buffer;
  try {
    content = readFileSync(file);
  } catch (error) {
    return fail('not-found', `${file} cannot be read (${(error as NodeJS.ErrnoException).code}). Check the path.`);
  }
  return decodeText(file, content);
}
