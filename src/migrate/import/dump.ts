import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fail, messageOf } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import { isHidden, OBJECT_FILE } from '../../source/scan.js';
import { decodeText } from '../../yaml/decode.js';
import type { YamlDocument } from '../../yaml/read.js';
import { documentsIn } from './large-dump.js';

export const STDIN = '-';
// Node holds no longer text.
const MAX_DUMP_MIB = 500;

/** Each object in these files, folders or standard input. */
export async function* readDumps(paths: readonly string[], progress?: Progress): AsyncGenerator<YamlDocument> {
  const files = paths.flatMap(filesAt);
  for (const [index, file] of files.entries()) {
    progress?.('Reading dumps', index, files.length);
    yield* documentsIn(decodeText(file, file === STDIN ? await readStdin() : readFile(file)), progress);
  }
}

function filesAt(path: string): string[] {
  if (path === STDIN) return [path];
  const stats = statSync(path, { throwIfNoEntry: false }) ?? fail('no-dump', `There is no ${path}. Check the name.`);
  if (!stats.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !isHidden(entry.name) && (entry.isDirectory() || OBJECT_FILE.test(entry.name)))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap(filesAt);
}

function readFile(file: string): Buffer {
  requireSize(file, statSync(file).size);
  try {
    return readFileSync(file);
  } catch (error) {
    return fail('unreadable', `${file} cannot be read (${messageOf(error)}). Check its permissions.`);
  }
}

async function readStdin(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    requireSize('Standard input', (size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function requireSize(what: string, bytes: number): void {
  if (bytes <= MAX_DUMP_MIB * 2 ** 20) return;
  fail('too-large', `${what} is larger than ${MAX_DUMP_MIB} MiB. Dump each kind into a file of its own.`);
}
