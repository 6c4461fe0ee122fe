import { fail } from '../problem/problem.js';
import type { SourceText } from './syntax.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A file's bytes as text, without a byte order mark and with Unix line ends. */
export function decodeText(file: string, bytes: Uint8Array): SourceText {
  try {
    return { file, text: utf8.decode(bytes).replaceAll('\r\n', '\n') };
  } catch {
    const remedy = 'Save it as UTF-8. (Windows PowerShell writes UTF-16 unless given -Encoding utf8.)';
    return fail('not-utf8', `This file is not UTF-8 text. ${remedy}`, { file, line: 1, column: 1 });
  }
}
