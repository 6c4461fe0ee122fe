import { lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { Memo } from '../model/memo.js';
import { fail, messageOf, ProblemError } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import type { Changes } from './changes.js';
import { removeIfEmpty } from './folder-lease.js';
import type { Files } from './layout.js';
import { refuseForeignFile } from './previous.js';

const BATCH_SIZE = 500;

/**
 * Writes everything into `scratch` first, so that a full disk changes nothing, and then renames it into place.
 * A new folder moves whole, in one rename.
 */
export async function writeChanges(
  folder: string,
  scratch: string,
  { writes, deletes }: Changes,
  progress?: Progress,
): Promise<void> {
  const firstMissing = missingFolderLookup(folder);
  try {
    for (const path of deletes) firstMissing(posix.dirname(path));
    const moves = new Set(
      [...writes.keys()].map((path) => firstMissing(posix.dirname(path)) ?? replaceable(folder, path)),
    );
    await stage(scratch, writes, progress);
    for (const path of moves) renameSync(`${scratch}/${path}`, `${folder}/${path}`);
    for (const path of deletes) removeFile(folder, path);
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    fail(
      'write-failed',
      `Writing to ${folder} failed (${messageOf(error)}). Nothing is lost: check space and permissions, and run again.`,
    );
  }
}

// Making a folder costs more than writing its file, so Node's thread pool makes the next batch's meanwhile.
async function stage(scratch: string, writes: Files, progress?: Progress): Promise<void> {
  const files = [...writes];
  const batchAt = (start: number): [string, string][] => files.slice(start, start + BATCH_SIZE);
  const makeFolders = (start: number): Promise<PromiseSettledResult<unknown>[]> => {
    const folders = new Set(batchAt(start).map(([path]) => posix.dirname(path)));
    return Promise.allSettled([...folders].map((path) => mkdir(`${scratch}/${path}`, { recursive: true })));
  };
  let pending = makeFolders(0);
  try {
    for (let start = 0; start < files.length; start += BATCH_SIZE) {
      progress?.('Writing files', start, files.length);
      for (const outcome of await pending) if (outcome.status === 'rejected') throw outcome.reason;
      pending = makeFolders(start + BATCH_SIZE);
      for (const [path, content] of batchAt(start)) writeFileSync(`${scratch}/${path}`, content);
    }
  } finally {
    await pending;
  }
}

function replaceable(root: string, path: string): string {
  return lstatSync(`${root}/${path}`, { throwIfNoEntry: false })?.isFile() === false ? refuseForeignFile(path) : path;
}

/** Finds a folder's topmost part that does not exist yet. Refuses links, which could lead out of the output. */
function missingFolderLookup(root: string): (folder: string) => string | undefined {
  const known = new Memo<string, string | undefined>();
  const inspect = (folder: string): string | undefined => {
    const stats = lstatSync(`${root}/${folder}`, { throwIfNoEntry: false });
    if (!stats) return folder;
    return stats.isDirectory() ? undefined : refuseForeignFile(folder);
  };
  const firstMissing = (folder: string): string | undefined =>
    folder === '.' ? undefined : known.get(folder, () => firstMissing(posix.dirname(folder)) ?? inspect(folder));
  return firstMissing;
}

function removeFile(root: string, path: string): void {
  rmSync(`${root}/${path}`, { force: true });
  let folder = posix.dirname(path);
  while (folder !== '.' && removeIfEmpty(`${root}/${folder}`)) folder = posix.dirname(folder);
}
