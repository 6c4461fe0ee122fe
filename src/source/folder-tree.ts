import {
  closeSync,
  type Dirent,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
} from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { fail, messageOf, ProblemError } from '../problem/problem.js';
import {
  byName,
  isOutside,
  MAX_FILE_BYTES,
  refuseLargeFile,
  refuseLink,
  startOf,
  type Tree,
  type TreeEntry,
} from './tree.js';

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'EISDIR']);

/** `path` as seen from `folder`, with forward slashes. */
export function relativePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/') || '.';
}

export function folderTree(folder: string): Tree {
  const root = resolve(folder);
  return {
    list: (path) =>
      unlessAbsent(path, () => readdirSync(`${root}/${path}`, { withFileTypes: true }))
        ?.flatMap(toEntry)
        .sort(byName) ?? [],
    read: (path) => unlessAbsent(path, () => readWithinLimit(`${root}/${path}`, path)),
    follow(path) {
      const real = unlessAbsent(path, () => realpathSync.native(`${root}/${path}`));
      if (real === undefined) return unlessAbsent(path, () => lstatSync(`${root}/${path}`)) ? refuseLink(path) : path;
      const target = relativePath(realpathSync.native(root), real);
      return isOutside(target) ? refuseLink(path) : target;
    },
  };
}

function toEntry(entry: Dirent): TreeEntry[] {
  if (entry.isFile()) return [{ name: entry.name, type: 'file' }];
  if (entry.isDirectory()) return [{ name: entry.name, type: 'folder' }];
  return entry.isSymbolicLink() ? [{ name: entry.name, type: 'link' }] : [];
}

function readWithinLimit(file: string, path: string): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    return fstatSync(descriptor).size > MAX_FILE_BYTES ? refuseLargeFile(path) : readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

// Only a file that provably does not exist is absent: mistaking an unreadable one for it could uninstall modules.
function unlessAbsent<T>(path: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    const { code = messageOf(error) } = error as NodeJS.ErrnoException;
    if (ABSENT.has(code)) return undefined;
    return fail('unreadable', `This cannot be read (${code}). Check its permissions.`, startOf(path));
  }
}
