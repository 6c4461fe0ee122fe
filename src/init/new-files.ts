import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../git/repository.js';
import { fail, messageOf } from '../problem/problem.js';
import { relativePath } from '../source/folder-tree.js';
import { isOutside, refuseLink, startOf } from '../source/tree.js';

export type NewFiles = Map<string, string | Buffer>;

export interface Written {
  written: string[];
  /** They were there already, and are as they were. */
  kept: string[];
}

/** Writes the files that do not exist yet: all of them, or none. */
export function writeNewFiles(folder: string, files: NewFiles): Written {
  const result: Written = { written: [], kept: [] };
  const root = realPath(folder);
  for (const file of files.keys()) {
    if (isOutside(relativePath(root, realPath(dirname(join(root, file)))))) refuseLink(dirname(file));
  }
  for (const [file, content] of files) {
    const path = join(root, file);
    try {
      mkdirSync(dirname(path), { recursive: true });
      const exists = lstatSync(path, { throwIfNoEntry: false });
      result[exists ? 'kept' : 'written'].push(file);
      if (!exists) writeFileSync(path, content, { flag: 'wx' });
    } catch (error) {
      // The next run would keep a file that is half written.
      for (const written of result.written) rmSync(join(root, written), { force: true });
      const { code = messageOf(error) } = error as NodeJS.ErrnoException;
      const remedy = 'Check the permissions, the free space, and that no file stands in place of a folder.';
      fail('unwritable', `This cannot be written (${code}), so no file was. ${remedy}`, startOf(join(folder, file)));
    }
  }
  return result;
}
