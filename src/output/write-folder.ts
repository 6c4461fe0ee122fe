import { lstatSync, renameSync, rmSync } from 'node:fs';
import { posix } from 'node:path';
import { Memo } from '../memo/memo.js';
import { fail, messageOf, ProblemError } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import type { Files } from '../render/layout.js';
import type { Changes } from './changes.js';
import { removeEmptyParents } from './folder-lease.js';
import { refuseForeignFile } from './previous.js';
import type { Stage } from './stage.js';

/**
 * Writes everything on the stage first, so that a full disk changes nothing, and then renames it into place.
 * A new folder moves whole, in one rename.
 */
export async function writeChanges(
  folder: string,
  stage: Stage,
  { writes, deletes }: Changes,
  progress?: Progress,
): Promise<void> {
  const firstMissing = missingFolderLookup(folder);
  try {
    for (const path of deletes) firstMissing(posix.dirname(path));
    const staged: Files = new Map();
    const moves = new Map<string, string>();
    for (const [path, content] of writes) {
      const missing = firstMissing(posix.dirname(path));
      // A file for a folder that exists needs none in the scratch folder.
      const draft = missing ? path : `.${staged.size}`;
      staged.set(draft, content);
      moves.set(missing ?? draft, missing ?? replaceable(folder, path));
    }
    await stage.write(staged, progress);
    for (const [from, to] of moves) renameSync(`${stage.scratch}/${from}`, `${folder}/${to}`);
    for (const path of deletes) removeFile(folder, path);
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    fail(
      'write-failed',
      `Writing to ${folder} failed (${messageOf(error)}). Nothing is lost: check space and permissions, and run again.`,
    );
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
  removeEmptyParents(root, path);
}
