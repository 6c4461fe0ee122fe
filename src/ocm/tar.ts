import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import { fail, messageOf } from '../problem/problem.js';
import { isOutside, startOf } from '../source/tree.js';
import { type Files, isGzip, isTar, MAX_FILES, MAX_FILES_BYTES } from './files.js';

const BLOCK = 512;

/** The same files always give the same bytes. */
export function packFiles(files: Files): Buffer {
  const blocks = [...files.keys()].sort().flatMap((path) => {
    const content = files.get(path) ?? Buffer.alloc(0);
    const fields = { size: content.length, mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) };
    const header = new Header({ path, type: 'File', ...fields });
    const block = Buffer.alloc(BLOCK);
    const longName = header.encode(block) ? [new Pax({ path }).encode()] : [];
    return [...longName, block, content, Buffer.alloc(-content.length & (BLOCK - 1))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}

/** Why an entry must not be unpacked, if so. */
export function entryFault({ path, type }: Pick<ReadEntry, 'path' | 'type'>): string | undefined {
  if (isOutside(posix.normalize(path)) || /\\|^\w:/.test(path)) return `"${path}" leads outside its folder`;
  return ['File', 'OldFile', 'Directory'].includes(type) ? undefined : `"${path}" is a link or a device`;
}

/** The files of a tar, gzipped or not. Anything else is taken as one file, called `plainName`. */
export function unpackFiles(blob: Buffer, title: string, plainName: string): Files {
  const refuse = (fault: string): never =>
    fail('invalid-archive', `This cannot be unpacked: ${fault}. Ask its publisher for a sound one.`, startOf(title));
  const content = isGzip(blob) ? gunzip(blob, refuse) : blob;
  if (isGzip(content)) refuse('it is compressed twice');
  if (!isTar(content)) return new Map([[plainName, content]]);
  const files: Files = new Map();
  const faults: string[] = [];
  const onReadEntry = (entry: ReadEntry): void => {
    const fault = files.size < MAX_FILES ? entryFault(entry) : `it has more than ${MAX_FILES} files`;
    if (fault) faults.push(fault);
    const chunks: Buffer[] = [];
    entry.on('end', () => {
      if (!fault && entry.type !== 'Directory') files.set(posix.normalize(entry.path), Buffer.concat(chunks));
    });
    entry.on('data', (chunk: Buffer) => chunks.push(chunk));
  };
  const parser = new Parser({ strict: true, onReadEntry, brotli: false, zstd: false });
  parser.on('error', (error) => faults.push(messageOf(error)));
  parser.on('ignoredEntry', ({ path }: ReadEntry) => faults.push(`"${path}" is of an unknown type`));
  parser.end(content);
  // A tar that was cut off between two files would otherwise pass for a smaller one.
  if (content.subarray(-BLOCK).some(Boolean)) faults.push('its end is missing');
  return faults[0] === undefined ? files : refuse(faults[0]);
}

function gunzip(blob: Buffer, refuse: (fault: string) => never): Buffer {
  try {
    return gunzipSync(blob, { maxOutputLength: MAX_FILES_BYTES });
  } catch (error) {
    const isLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    return refuse(isLarge ? `it grows past ${MAX_FILES_BYTES / 2 ** 20} MiB` : messageOf(error));
  }
}
