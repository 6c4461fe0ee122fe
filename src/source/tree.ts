import { posix } from 'node:path';
import { fail, type Position } from '../problem/problem.js';
import { decodeText } from '../yaml/decode.js';
import type { SourceText } from '../yaml/syntax.js';

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

export interface TreeEntry {
  name: string;
  type: 'file' | 'folder' | 'link';
}

/** Files in a folder or a git revision. Paths are relative, with forward slashes; the root is `.`. */
export interface Tree {
  /** Sorted by name. Empty where there is no such folder. */
  list(folder: string): TreeEntry[];
  /** Undefined where there is no such file. Throws a `ProblemError` if it is too large or cannot be read. */
  read(path: string): Buffer | undefined;
  /** Where a path leads once symbolic links are followed. Throws a `ProblemError` if that is outside the tree. */
  follow(path: string): string;
}

export const emptyTree: Tree = { list: () => [], read: () => undefined, follow: (path) => path };

export function childPath(folder: string, name: string): string {
  return folder === '.' ? name : `${folder}/${name}`;
}

export function readText(tree: Tree, path: string): SourceText | undefined {
  const bytes = tree.read(path);
  return bytes && decodeText(path, bytes);
}

export function isOutside(path: string): boolean {
  return path === '..' || path.startsWith('../') || posix.isAbsolute(path);
}

/** The file or folder that a user's relative link names. `positionOf` is asked only if the link is refused. */
export function resolveLink(tree: Tree, from: string, link: string, positionOf: () => Position): string {
  const path = posix.join(posix.dirname(from), link).replace(/\/$/, '');
  if (posix.isAbsolute(link) || isOutside(path)) {
    fail('outside-source', `"${link}" is outside the source folder. Copy it in, and link to the copy.`, positionOf());
  }
  return tree.follow(path);
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}

export function refuseLargeFile(path: string): never {
  return fail('too-large', `This file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`, startOf(path));
}

export function refuseLink(path: string): never {
  const message = 'This symbolic link is broken or leads outside the folder. Replace it with a copy of its target.';
  return fail('outside-source', message, startOf(path));
}

export function byName<T extends { name: string }>(a: T, b: T): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
