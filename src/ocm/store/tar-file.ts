import { createReadStream } from 'node:fs';
import { mkdir, readdir, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { create, type ReadEntry, Unpack } from 'tar';
import { fail, messageOf } from '../../problem/problem.js';
import { withTempFolder } from '../../tool/temp-folder.js';
import { refuseWrite } from '../../tool/write-atomically.js';
import { MAX_FILES_BYTES } from '../files.js';
import { entryFault } from '../tar.js';

// Archives hold layers, which are compressed already. One that grows much further is not what it claims to be.
const MAX_GROWTH = 20;
const MAX_ENTRIES = 200_000;

/** Streams a tar, gzipped or not, into an empty folder. */
export async function unpackTarFile(file: string, folder: string): Promise<void> {
  const budget = { bytes: Math.max(4 * MAX_FILES_BYTES, MAX_GROWTH * (await stat(file)).size), entries: MAX_ENTRIES };
  const source = createReadStream(file, { highWaterMark: 2 ** 18 });
  let fault: string | undefined;
  const admit = (entry: ReadEntry): boolean => {
    fault ??= entryFault(entry);
    if ((budget.bytes -= entry.size) < 0) fault ??= `it grows to more than ${MAX_GROWTH} times its size`;
    if (--budget.entries < 0) fault ??= `it has more than ${MAX_ENTRIES} files`;
    if (fault) source.destroy(new Error(fault));
    entry.mode = entry.type === 'Directory' ? 0o755 : 0o644;
    return !fault;
  };
  const unpack = new Unpack({
    cwd: folder,
    strict: true,
    preserveOwner: false,
    filter: (_, entry) => admit(entry as ReadEntry),
  });
  await new Promise((resolve, reject) => {
    pipeline(source, unpack.on('close', resolve).on('error', reject)).catch(reject);
  }).catch((error) => (fault ??= messageOf(error)));
  if (fault) fail('invalid-archive', `${file} cannot be unpacked: ${fault}. Get a sound copy.`);
}

/** Replaces `file` in one step. */
export async function packTarFile(folder: string, file: string): Promise<void> {
  const refuse = (error: unknown): never => refuseWrite(file, error);
  const names = (await readdir(folder, { recursive: true })).filter((name) => name !== 'blobs').sort();
  await mkdir(dirname(file), { recursive: true }).catch(refuse);
  await withTempFolder(async (staging) => {
    const options = { cwd: folder, gzip: /gz$/i.test(file), portable: true, mtime: new Date(0), noDirRecurse: true };
    await create({ ...options, file: join(staging, 'archive'), maxReadSize: 2 ** 18, jobs: 1 }, ['blobs', ...names]);
    await rename(join(staging, 'archive'), file);
  }, dirname(file)).catch(refuse);
}
