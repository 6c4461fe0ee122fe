import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { Memo } from '../memo/memo.js';
import { fail, messageOf, ProblemError } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { type Files, textOf } from '../render/layout.js';
import type { Changes } from './changes.js';
import { removeIfEmpty } from './folder-lease.js';
import { refuseForeignFile } from './previous.js';

/**
 * Writes everything into `scratch` first, so that a full disk changes nothing, and then renames it into place.
 * A new folder moves whole, in one rename.
 */
export function writeChanges(folder: string, scratch: string, { writes, deletes }: Changes, progress?: Progress): void {
  const firstMissing = missingFolderLookup(folder);
  try {
    for (const path of deletes) firstMissing(posix.dirname(path));
    const moves = new Set(
      [...writes.keys()].map((path) => firstMissing(posix.dirname(path)) ?? replaceable(folder, path)),
    );
    stage(scratch, writes, progress);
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

function stage(scratch: string, writes: Files, progress?: Progress): void {
  const made = new Set(['.']);
  const makeFolder = (path: string): void => {
    if (made.has(path)) return;
    makeFolder(posix.dirname(path));
    mkdirSync(`${scratch}/${path}`);
    made.add(path);
  };
  let done = 0;
  for (const [path, content] of writes) {
    progress?.('Writing files', done++, writes.size);
    makeFolder(posix.dirname(path));
    writeFileSync(`${scratch}/${path}`, textOf(content));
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
