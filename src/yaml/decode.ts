import { isUtf8 } from 'node:buffer';
import { fail } from '../problem/problem.js';
import type { SourceText } from './syntax.js';

const utf8 = new TextDecoder();

/** A file's bytes as text, without a byte order mark and with Unix line ends. */
export function decodeText(file: string, bytes: Uint8Array): SourceText {
  // UTF-16 without a byte order mark passes for UTF-8, but for its zero bytes.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    const remedy = 'Save it as UTF-8. (Windows PowerShell writes UTF-16 unless given -Encoding utf8.)';
    fail('not-utf8', `This file is not UTF-8 text. ${remedy}`, { file, line: 1, column: 1 });
  }
  return { file, text: utf8.decode(bytes).replace(/\r\n?/g, '\n') };
}
